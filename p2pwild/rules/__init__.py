"""The plain card game, with no cryptography and no network. Private to p2pwild."""
