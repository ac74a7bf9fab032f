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
