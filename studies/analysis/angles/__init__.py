"""Calibration sets, their runs, and applying an angle model to a recording."""
