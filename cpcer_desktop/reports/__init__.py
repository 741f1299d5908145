"""Present results as text, JSON, CSV, XLSX and HTML."""
