"""The “Compare” tab, which ranks several engines on the same references."""
