"""Joins lobby and table to the network, the clock and the journal. Private to p2pwild."""
