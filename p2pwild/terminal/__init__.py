"""The terminal table. Private to p2pwild."""
