"""Store a project in a work file (`.cpcer`). The format is documented in docs/stored-files.md."""
