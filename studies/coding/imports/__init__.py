"""Bringing codings in: one file with a preview, an archive from a browser, or a folder from the command line."""
