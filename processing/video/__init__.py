"""Frames and their times, and the playback copy."""
