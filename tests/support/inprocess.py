"""A real store on real files, driven without a server, for tests that open it hundreds of times."""

import asyncio
from pathlib import Path

import msgspec

from corecruxd.auth.caller import LOCAL_OPERATOR
from corecruxd.core.replica import Replica, open_store
from corecruxd.domains import DOMAINS, MODEL, OPERATIONS
from corecruxd.settings import Settings

BY_NAME = {operation.name: operation for operation in OPERATIONS}


class LocalStore:
    def __init__(self, data_dir, **settings):
        self.data_dir = Path(data_dir)
        self.data_dir.mkdir(parents=True, exist_ok=True)
        self.settings = Settings(data_dir=str(data_dir), **settings)
        self.store = open_store(self.settings, MODEL, DOMAINS)
        self.loop = asyncio.new_event_loop()

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self.close()

    def start(self, operation_name, caller=LOCAL_OPERATOR, /, **fields):
        operation = BY_NAME[operation_name]
        return self._run(operation, caller, msgspec.convert(fields, operation.request))

    async def _run(self, operation, caller, request):
        if isinstance(self.store, Replica) and not operation.in_transaction:
            await self.store.refresh()
        return await operation.run(self.store, caller, request)

    def call(self, operation_name, caller=LOCAL_OPERATOR, /, **fields):
        return self.loop.run_until_complete(self.start(operation_name, caller, **fields))

    def put(self, entity, key, value, **fields):
        return self.call("put_fact", entity=entity, key=key, value=value, **fields)

    def compact(self, **params):
        """The finished action."""
        action = self.call("submit_action", actionType="compact-facts", reason="test", params=params).action
        while not action.finished_at_unix_ms:
            self.loop.run_until_complete(asyncio.sleep(0.002))
            action = self.call("get_action", action_id=action.action_id)
        return action

    def values(self):
        return sorted(fact.value for fact in self.call("list_facts", include_superseded=False, limit=500).facts)

    def close(self):
        if not self.loop.is_closed():
            self.loop.run_until_complete(self.store.close())
            self.loop.run_until_complete(self.loop.shutdown_default_executor())
            self.loop.close()
