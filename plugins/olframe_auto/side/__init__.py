"""Side information: whatever else is known of a round, as a correction to the forecast from results."""
