"""Text that apps export, and official minutes."""
