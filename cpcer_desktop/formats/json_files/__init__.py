"""Read JSON and JSON Lines, in the generic layout and in each vendor's."""
