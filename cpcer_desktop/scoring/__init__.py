"""Turn two transcripts into error rates. Nothing here reads files or imports Qt."""
