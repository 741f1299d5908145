"""Accept or return a delivery from a random sample of short segments."""
