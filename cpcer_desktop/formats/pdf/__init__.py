"""Extract editable text from PDF files that have a text layer."""
