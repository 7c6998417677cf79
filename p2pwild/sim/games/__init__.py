"""One seeded game between bots: what is drawn for it, and how it is played and judged."""
