"""The Jinja templates, style sheet and scripts of the page."""
