"""Write corrections into a transcript in the transcript's own format."""
