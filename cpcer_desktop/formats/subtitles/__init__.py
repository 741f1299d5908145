"""Read subtitle files."""
