"""Decode and play recordings, without any widgets.

A child process does the decoding and playing, so the window never loads Qt Multimedia and survives a decoder's crash.
`player` runs in the calling process; `engine` and `loader` run in the child.
`recording` reads a recording for analysis.
"""
