"""Many pairs: pairing files, scoring them on all cores, totals, and comparing engines."""
