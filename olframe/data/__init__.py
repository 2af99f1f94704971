"""Files and frames, read into arrays."""
