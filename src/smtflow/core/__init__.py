"""The types and plumbing that every stage shares."""
