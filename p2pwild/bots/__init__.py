"""Strategies, and a game between them in one process."""
