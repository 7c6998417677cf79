"""Loads and hosts other people's Python files and programs."""
