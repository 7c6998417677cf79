"""A peer on trio: the event loop, the facade that screens hold, external bots and traces."""
