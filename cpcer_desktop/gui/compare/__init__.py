"""The “Compare engines” tab."""
