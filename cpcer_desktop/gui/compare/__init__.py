"""The “Compare” tab."""
