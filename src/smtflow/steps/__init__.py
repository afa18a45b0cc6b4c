"""One script for each workflow rule: files in, files out."""
