class InputError(ValueError):
    """A problem that the user can act on. The message is shown to them as it is."""


class TableError(InputError):
    """A table or coding is unreadable. The message names the file, and the row as a spreadsheet counts it."""
