"""Finding one person's face and following it with an Active Appearance Model."""
