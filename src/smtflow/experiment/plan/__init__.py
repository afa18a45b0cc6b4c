"""From a config to keyed jobs. This is the one place that says what each step depends on."""
