"""From raw sentences to the decoder's input: annotated, segmented and reordered, in one way or several."""
