"""The commands that `./run` offers besides those of Django."""
