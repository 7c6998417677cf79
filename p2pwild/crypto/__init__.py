"""Keys, labelled hashes, secret shares and curve points. Private to p2pwild."""
