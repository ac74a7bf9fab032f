"""JSON with comments and trailing commas, as VS Code and Gemini CLI read it. Only objects' members are edited."""

import json
import re
from typing import Any

from corecruxctl.agents import json_text
from corecruxctl.agents.editor import Draft
from corecruxctl.agents.json_text import SPACE, Keys

_STRING = r'"(?:[^"\\\n]|\\.)*"'
_COMMENT = re.compile(rf"{_STRING}|(//[^\r\n]*|/\*[\s\S]*?\*/)")
_TRAILING_COMMA = re.compile(rf"{_STRING}|(,)(?=[{SPACE}]*[}}\]])")
_OPENING = re.compile(r"\{[ \t]*//[^\r\n]*")
_LAST_LABEL = re.compile(rf"{_STRING}[{SPACE}]*:[{SPACE}]*\Z")


class CommentedDraft(Draft):
    def _significant(self, text: str) -> str:
        return _bare(text)

    def rewritten(self) -> str:
        if self.text == self.saved_text:
            return super().rewritten()
        newline = "\r\n" if "\r\n" in self.text else "\n"
        text = self.saved_text + (f"{newline}{{}}{newline}" if self.blank else "")
        return _patched(text, (), self.original, self.root, newline)


def _blanked(pattern: re.Pattern[str], text: str) -> str:
    """Offsets and line numbers stay as they are."""
    return pattern.sub(lambda found: re.sub(r"[^\r\n]", " ", found[1]) if found[1] else found[0], text)


def _bare(text: str) -> str:
    return _blanked(_TRAILING_COMMA, _blanked(_COMMENT, text))


def _patched(text: str, keys: Keys, old: dict[str, Any], new: dict[str, Any], newline: str) -> str:
    for key in old.keys() - new.keys():
        text = _without(text, (*keys, key))
    for key, value in new.items():
        if key not in old:
            start, spelling = json_text.locate(_bare(text), keys)
            comma = "," if json.loads(spelling) else ""
            member = f"{newline}{'  ' * (len(keys) + 1)}{json.dumps(key)}: {json.dumps(value)}{comma}"
            opening = _OPENING.match(text, start)
            at = opening.end() if opening else start + 1
            text = text[:at] + member + text[at:]
        elif isinstance(value, dict) and isinstance(old[key], dict):
            text = _patched(text, (*keys, key), old[key], value, newline)
        elif not json_text.same(old[key], value):
            start, spelling = json_text.locate(_bare(text), (*keys, key))
            text = text[:start] + json.dumps(value) + text[start + len(spelling) :]
    return text


def _without(text: str, keys: Keys) -> str:
    """A member and its comma go. Comments in and around it stay."""
    value_start, spelling = json_text.locate(_bare(text), keys)
    code, end = _blanked(_COMMENT, text), value_start + len(spelling)
    label = _LAST_LABEL.search(code, 0, value_start)
    start = label.start() if label else value_start
    comments = "".join(f"{found[1]}\n" for found in _COMMENT.finditer(text, start, end) if found[1])
    before, after = text[:start], text[end:]
    following, preceding = code[end:].lstrip(SPACE), code[:start].rstrip(SPACE)
    if following.startswith(","):
        comma = len(after) - len(following)
        after = after[:comma] + after[comma + 1 :]
    elif preceding.endswith(","):
        before = before[: len(preceding) - 1] + before[len(preceding) :]
    if not comments and (after.startswith(("\r", "\n")) or before.rstrip(SPACE) == preceding):
        before = re.sub(r"\r?\n[ \t]*\Z", "", before)
    return before + comments + after
