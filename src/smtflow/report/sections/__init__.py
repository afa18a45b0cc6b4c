"""A module for each section of the page, whose `describe` gives its template all that it shows."""
