"""The coding room: giving out work, the room itself, saving its edits, and handing it in."""
