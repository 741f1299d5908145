"""Read the formats of speech research tools."""
