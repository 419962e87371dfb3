"""The functions that jobs name. Only workers import them."""
