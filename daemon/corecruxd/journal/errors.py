"""Why a store cannot be opened or written. Each message is fit to show to the operator."""


class StoreError(Exception):
    pass


class StoreLocked(StoreError):
    pass


class NewerFormat(StoreError):
    pass


class Damaged(StoreError):
    pass


class AppendFailed(StoreError):
    pass


class HeadMoved(StoreError):
    """Another writer appended first: catch up, then decide again."""


class DatabaseRefused(StoreError):
    pass


class DatabaseDown(DatabaseRefused):
    """It cannot be reached just now; asking again may succeed."""


class Undecided(StoreError):
    """The connection was lost during a commit, and the database could not be asked how that ended."""
