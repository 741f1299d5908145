"""The proofreading editor and the view around it."""
