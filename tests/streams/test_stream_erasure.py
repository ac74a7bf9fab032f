import base64
import json
import shutil

import msgspec

from corecruxd.core import derived
from tests.postgres.support import MARKER, holding, run_action
from tests.streams.support import BINARY, append, event, numbers
from tests.support.inprocess import LocalStore
from tests.support.machine import REPO

FROZEN = REPO / "tests" / "fixtures" / "store-format-1-streams"


def state(daemon):
    listed = daemon.get("/v1/streams")["streams"]
    return {"streams": listed, "pages": [daemon.get(f"/v1/streams/t/{each['stream_id']}") for each in listed]}


def compact(daemon):
    action = run_action(daemon, daemon, "compact-facts", reason="a test")
    assert action["status"] == "succeeded", action


def test_deleted_events_are_erased_unless_held_and_their_numbers_stay_taken(machine):
    daemon, binary = machine.serve(CORECRUXD_FEATURE_LEGAL_HOLD="1"), b"\xff" + MARKER.encode()
    secret = event(MARKER, MARKER, event_type=MARKER, content_type=MARKER)
    append(daemon, "kept", event(1, BINARY), secret, event(3, binary))
    append(daemon, "emptied", secret)
    append(daemon, MARKER, secret)
    for path in ("kept?from_seq_inclusive=2", "emptied", f"{MARKER}?forget_name=true"):
        daemon.http.delete(f"/v1/streams/t/{path}").raise_for_status()
    before = state(daemon)
    assert [(each["events"], each["next_seq"]) for each in before["streams"]] == [(0, 2), (1, 4)]
    hold = daemon.http.post("/v1/legal-holds", json={"reason": "audit", "entity_prefixes": ["stream:t/kept"]}).json()
    compact(daemon)
    assert sum(MARKER in line for line in (machine.data_dir / "journal.jsonl").read_text().splitlines()) == 1
    daemon.http.delete(f"/v1/legal-holds/{hold['hold']['hold_id']}").raise_for_status()
    compact(daemon)
    assert holding(machine.home) == holding(machine.home, base64.b64encode(binary).decode()) == []
    assert state(daemon) == before
    daemon.stop()
    machine.ctl("verify-store", "--strict")
    shutil.rmtree(machine.data_dir / derived.DIRECTORY)
    daemon = machine.serve()
    assert state(daemon) == before
    assert append(daemon, "emptied", secret, expected_next_seq=1).status_code == 409
    assert [append(daemon, name, event("new")).json()["results"][0]["seq"] for name in ("kept", "emptied")] == [4, 2]


def test_a_restore_does_not_bring_deleted_events_back(machine):
    daemon, backup = machine.serve(), machine.home / "backup.tar.gz"
    append(daemon, "s", event(1), event(2), event(3))
    append(daemon, "ended", event(1))
    machine.ctl("backup", "--out", backup)
    for path in ("s?to_seq_inclusive=2", "ended?forget_name=true"):
        daemon.http.delete(f"/v1/streams/t/{path}").raise_for_status()
    before = state(daemon)
    daemon.stop()
    machine.ctl("restore", backup, "--yes")
    daemon = machine.serve()
    assert numbers(daemon, "s") == [3] and state(daemon) == before


def test_the_frozen_store_opens_with_its_streams(tmp_path):
    shutil.copytree(FROZEN, tmp_path / "store")
    with LocalStore(tmp_path / "store") as store:
        listed = store.call("list_streams").streams
        pages = [store.call("read_stream", stream_type=each.stream_type, stream_id=each.stream_id) for each in listed]
    expected = json.loads(FROZEN.with_suffix(".expected.json").read_text())
    assert msgspec.to_builtins({"streams": listed, "pages": pages}) == expected
