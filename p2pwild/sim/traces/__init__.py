"""Traces: writing one of a simulated game, reading any, and putting them into words."""
