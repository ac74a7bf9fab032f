"""Admin actions run in the background, so a test must see one end before it relies on the store."""

from tests.support.machine import wait_until


def submit(daemon, action_type, **params):
    response = daemon.http.post("/v1/admin/actions", json={"actionType": action_type, "params": params})
    assert response.status_code == 202, response.text
    return response.json()["action"]["actionId"]


def ended(daemon, action_id):
    path = f"/v1/admin/actions/{action_id}"
    return wait_until(lambda: (action := daemon.get(path)).get("finishedAtUnixMs") and action, "the action to end")


def start_compaction(daemon, **params):
    return submit(daemon, "compact-facts", reason="test", **params)


def compact(daemon, **params):
    """The result of a compaction that must succeed."""
    action = ended(daemon, start_compaction(daemon, **params))
    assert action["status"] == "succeeded", action
    return action["result"]
