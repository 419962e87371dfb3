"""From eye patches to at or away: subspaces, the SVM, looks and cross-validation."""
