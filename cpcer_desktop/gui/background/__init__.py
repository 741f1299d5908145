"""Run slow work outside the window's thread.

`live_scoring`, `text_edits` and `report_tasks` run in child processes and must not import Qt.
"""
