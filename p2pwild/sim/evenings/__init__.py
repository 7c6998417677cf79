"""Whole evenings: people at laptops, who see only their screens, and a referee who sees all."""
