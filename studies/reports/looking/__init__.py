"""How people looked: the measures of a study or of a run."""
