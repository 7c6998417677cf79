"""What a cheat is made of, the built-in ones, and what they achieved."""
