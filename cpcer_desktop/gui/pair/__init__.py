"""The “One pair” tab."""
