class InputError(ValueError):
    """A problem that the user can act on. The message is shown to them as it is."""
