"""Strategies, and what runs them. Private to p2pwild."""
