from corecruxctl.flow.handlers.base import Handlers

handler = Handlers()
