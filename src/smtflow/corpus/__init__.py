"""Reading, filtering and splitting parallel text."""
