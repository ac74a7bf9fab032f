"""Concurrent writers that remember which of their writes were acknowledged."""

import http.client
import json
import threading
from urllib.parse import urlsplit

from tests.support.machine import wait_until


class Writers:
    """Each writes until stopped, the daemon goes away, or it has written `each` facts."""

    def __init__(self, url, count, label="w", each=20_000):
        self.acknowledged, self.refused = {}, []
        self._stop = threading.Event()
        self._threads = [
            threading.Thread(target=self._write, args=(urlsplit(url).netloc, f"{label}-{n}", each))
            for n in range(count)
        ]

    def __enter__(self):
        for thread in self._threads:
            thread.start()
        return self

    def __exit__(self, *exception):
        self._stop.set()
        for thread in self._threads:
            thread.join()

    def wait_for(self, count):
        wait_until(lambda: len(self.acknowledged) >= count, f"{count} acknowledged writes")

    def _write(self, address, name, each):
        connection = http.client.HTTPConnection(address, timeout=60)
        try:
            for number in range(each):
                if self._stop.is_set():
                    return
                fact = {"entity": "load", "key": f"{name}-{number}", "value": f"value of {name}-{number}"}
                connection.request("PUT", "/v1/facts", json.dumps(fact))
                response = connection.getresponse()
                response.read()
                if response.status == 201:
                    self.acknowledged[fact["key"]] = fact["value"]
                else:
                    self.refused.append(response.status)
        except (OSError, http.client.HTTPException):
            return
        finally:
            connection.close()


def stored_values(daemon):
    """Every shared fact's value by key."""
    values, cursor = {}, {}
    while True:
        page = daemon.get("/v1/facts/export", limit=10_000, **cursor)
        values |= {fact["key"]: fact["value"] for fact in page["facts"]}
        if not page["has_more"]:
            return values
        cursor = {"cursor": page["next_cursor"]}
