"""The application around the tabs."""
