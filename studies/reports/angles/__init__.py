"""The pages and downloads of calibration sets, angle runs and angle traces."""
