"""A plugin that serves words::count: one JSON request on stdin, one JSON reply on stdout."""

import json
import sys
from collections import Counter

request = json.load(sys.stdin.buffer)
text = request["args"].get("text")
if isinstance(text, str):
    counts = Counter(text.lower().split())
    reply = {"output": {"words": counts.total(), "commonest": [word for word, _ in counts.most_common(3)]}}
else:
    reply = {"error": "Give it `text`, a string."}
print(json.dumps(reply))
