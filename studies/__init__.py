"""The Django apps. Each imports only from those before it, as pyproject.toml lists them."""
