"""What was recorded: studies, dyads, consent, visits, recordings, upload and playback."""
