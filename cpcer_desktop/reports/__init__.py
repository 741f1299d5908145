"""Results as text, JSON, CSV, XLSX and HTML."""
