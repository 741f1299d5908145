"""The screen on which a sample is heard and corrected, until the delivery passes or fails."""
