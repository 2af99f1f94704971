"""What the built-in plugins share. It registers no player."""
