"""Faults of early Python 3.11 releases that the source must avoid. Debian 12 ships 3.11.2."""

import re

from tests.support.machine import REPO

POSSESSIVE_GROUP = re.compile(r"(?<!\\)\)(?:[*+?]|\{+[\d,]+\}+)\+")


def test_no_pattern_repeats_a_group_possessively():
    """Before 3.11.5, `(?:ab)*+` keeps the `a` of a failed repeat (CPython gh-106052). Write `(?>(?:ab)*)`."""
    assert POSSESSIVE_GROUP.search("(?:ab)*+") and not POSSESSIVE_GROUP.search(r"(?>(?:ab)*)\)++")
    found = [
        f"{path.relative_to(REPO)}:{number}"
        for folder in ("corecruxctl", "daemon", "hooks")
        for path in (REPO / folder).rglob("*.py")
        for number, line in enumerate(path.read_text("utf-8").splitlines(), 1)
        if POSSESSIVE_GROUP.search(line)
    ]
    assert found == []
