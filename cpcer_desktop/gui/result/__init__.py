"""The widgets that show one pair's result beside the alignment."""
