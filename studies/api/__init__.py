"""The API. Each operation finds its rows, and checks its input, with the code that the pages use."""
