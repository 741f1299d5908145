"""The “Many pairs” tab, and the parts that the “Compare” tab shares with it."""
