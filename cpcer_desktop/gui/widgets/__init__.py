"""General widgets and styling that every screen uses."""
