"""Tables, as delimited text. Spreadsheets and tables in documents arrive here as tab-separated text."""
