"""The “Many pairs” tab."""
