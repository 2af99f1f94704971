"""The round loop, its checks and its books. It knows no player and no kind of game."""
