"""Why a kit could not be built."""


class KitError(Exception):
    """Its text is one line for the person who builds the kit."""


class NoWheel(KitError):
    """The index answered, and has no wheel for that system and Python."""
