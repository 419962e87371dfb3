"""Measurements of accuracy, speed and memory. Each module is run with `python -m`, from the project's root."""
