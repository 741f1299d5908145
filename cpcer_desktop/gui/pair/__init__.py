"""Edit and score one pair of transcripts, in the “One pair” tab or in the detail dialog."""
