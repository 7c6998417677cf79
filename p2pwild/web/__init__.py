"""The browser table. Private to p2pwild."""
