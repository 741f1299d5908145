"""Bytes or text to transcripts."""
