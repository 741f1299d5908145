"""Optionally accept other spellings of numbers, foreign words, transcription tags and equivalents."""
