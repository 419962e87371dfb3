"""Who: accounts, labs and memberships."""
