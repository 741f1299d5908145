"""Extract editable text from Word, 한글 and Excel files."""
