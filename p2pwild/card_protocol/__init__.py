"""The card protocol: a public half that anyone can check, and a secret half. Private to p2pwild."""
