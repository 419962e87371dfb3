"""Who: accounts, labs, memberships, invitations, tokens and the audit trail."""
