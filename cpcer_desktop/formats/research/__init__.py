"""The formats of speech research tools."""
