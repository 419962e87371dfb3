"""What the machine found: tracks, runs, models and calibration sets."""
