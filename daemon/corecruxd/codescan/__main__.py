"""A scan as a process of its own, so that no parser can stall or crash the daemon.

Reads a JSON array of root, repo id and languages; writes one FileGraph a line, or a reason on stderr.
"""

import gc
import json
import sys
from pathlib import Path

import msgspec

from corecruxd.codescan.scan import scan
from corecruxd.codescan.sources import ScanError

if __name__ == "__main__":
    gc.disable()
    root, repo_id, languages = json.load(sys.stdin)
    try:
        sys.stdout.buffer.write(msgspec.json.Encoder().encode_lines(scan(Path(root), repo_id, languages)))
    except ScanError as error:
        sys.exit(str(error))
