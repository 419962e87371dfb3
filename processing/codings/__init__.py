"""Intervals, the files that hold them, and agreement between codings."""
