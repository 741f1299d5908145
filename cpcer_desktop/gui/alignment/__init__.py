"""The alignment view, which shows the reference above the hypothesis and paints only the visible rows."""
