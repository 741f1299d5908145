"""From a score to what a reviewer should look at. Nothing here changes a count."""
