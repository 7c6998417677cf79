"""The ownerless lobby, from strangers to a signed charter. No I/O. Private to p2pwild."""
