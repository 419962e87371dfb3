"""Drawn faces with scripted gaze, for the demo study and for tests."""
