from corecruxd.core.operations import Domain

DOMAIN = Domain()
