"""The referee of a game, and the attacks on a reveal scheme."""
