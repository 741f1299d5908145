"""Word, 한글 and Excel files to editable text."""
