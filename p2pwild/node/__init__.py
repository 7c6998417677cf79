"""One whole peer, with no I/O and no clock."""
