"""How coding stands, and how well the coders agree."""
