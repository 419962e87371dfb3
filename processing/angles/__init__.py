"""Head and gaze angles from calibration images (Takatani, Ariki and Takiguchi), and beyond them."""
