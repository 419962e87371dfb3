"""What a lab does about the people whom it filmed: consent, withdrawal and erasure, and its bin."""
