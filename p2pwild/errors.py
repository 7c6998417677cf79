"""The two ways in which a command fails without a traceback."""


class UsageError(Exception):
    """Bad usage or an unreadable file: one line, and exit status 2."""


class Failure(Exception):
    """A game that did not finish, or a record that is not true: one line, and exit status 1."""
