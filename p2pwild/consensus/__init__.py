"""One total order of opaque signed actions, by Simplex. No I/O. Private to p2pwild."""
