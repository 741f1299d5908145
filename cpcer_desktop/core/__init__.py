"""Transcripts, tokens, alignments and scores. No files and no Qt."""
