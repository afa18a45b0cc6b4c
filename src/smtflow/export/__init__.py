"""A system or its corpus, in the formats that other tools read."""
