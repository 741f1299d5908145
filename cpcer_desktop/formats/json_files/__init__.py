"""JSON and JSON Lines, from the generic layout to each vendor's."""
