"""The alignment: reference above hypothesis, painted only where it is visible."""
