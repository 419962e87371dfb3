"""Keeping a site running: its operations page, its mail, and its backups."""
