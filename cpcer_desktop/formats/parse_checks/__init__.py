"""Check, after any reader, whether labels, times or other structure were read as speech."""
