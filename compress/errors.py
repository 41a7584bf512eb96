"""Errors whose message is meant for the user."""


class DropleafError(Exception):
    """A document or a request that dropleaf cannot serve. The message names the cause."""


class UsageError(DropleafError):
    """The options themselves are wrong, whatever the document."""


class DocumentSkipped(DropleafError):
    """Nothing to compress: the document is empty, or not English. The message is the reason."""
