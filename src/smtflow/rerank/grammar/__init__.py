"""Models of agreement and well-formedness, over the endings and tags of words."""
