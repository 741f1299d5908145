"""Read transcripts in tables. Spreadsheets and tables in documents arrive as tab-separated text."""
