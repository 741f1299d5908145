"""Turn a score into findings, and turn verdicts into a reviewed score and corrections."""
