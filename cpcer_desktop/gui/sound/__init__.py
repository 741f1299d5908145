"""The player's widgets, and their connection to the displayed pair. The package `audio` does the playing."""
