"""Sizes past which an input is refused. Below them nothing is left out."""

MEGABYTE = 1024 * 1024
MAX_FILE_BYTES = 128 * MEGABYTE
MAX_UNPACKED_BYTES = 256 * MEGABYTE
MAX_TOKENS = 1_000_000
MAX_SPEAKERS = 200
