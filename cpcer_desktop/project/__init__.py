"""Hold what the user works on: a pair, a delivery or a comparison.

The window and the command line drive the same objects.
"""
