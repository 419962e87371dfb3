"""What people saw: schemes, codings and assignments."""
