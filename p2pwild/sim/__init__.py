"""The simulator and its cheats."""
