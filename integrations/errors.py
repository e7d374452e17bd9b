"""The base of every failure that is the user's or the machine's doing rather than a bug."""


class UserError(Exception):
    """Its message is a whole sentence that names the cause, shown to the user as it is."""
