"""One pair's result, as the pair tab and the detail dialog show it."""
