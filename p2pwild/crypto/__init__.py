"""Keys, labelled hashes and secret shares. Private to p2pwild."""
