"""Measure p2pwild beside its baselines, as real processes in the network lab."""
