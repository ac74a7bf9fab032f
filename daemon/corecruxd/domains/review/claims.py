"""When two facts speak of the same thing, and whether each says yes or no to it."""

import re
import unicodedata
from typing import NamedTuple

MOST_CHARACTERS = 300

# Only between letters, so that v1.10 and v11.0, or _name and name, stay apart.
_JOINT = re.compile(r"(?<=[^\W\d_])[\s_.-]++(?=[^\W_])|(?<=:)\s++|(?<=[^\s])\s++(?=:)")
_CAMEL = re.compile(r"(?<=[a-z])(?=[A-Z])")
_WORD = re.compile(r"[^\W_]++(?:[.'’][^\W_]++)*+[+#]*+")


def _words_of(text: str) -> frozenset[str]:
    return frozenset(text.split())


_YES = _words_of("yes true on enabled allowed required supported always")
_NO = _words_of("no false off disabled forbidden unsupported never")
_DENYING = _words_of(
    """not no never cannot avoid disable disabled disallow disallowed forbid forbidden prohibited banned unsupported
    don't doesn't isn't aren't can't won't mustn't shouldn't dont"""
)
_FILLER = _words_of(
    """a an the we you it is are be do does must should shall can may will always please use uses used using enable
    enabled allow allowed permitted required supported"""
)
# Words of a key that say what sort of note it is, not where it applies.
_GENERIC = _words_of("rule rules note notes convention conventions policy style decision guideline preference tip")


class Claim(NamedTuple):
    about: tuple[str, ...]
    affirms: bool
    # What the key adds, such as `staging`. Claims with different scopes do not contradict each other.
    scope: frozenset[str]


def plain_name(name: str) -> str:
    return _JOINT.sub("", unicodedata.normalize("NFKC", name).casefold().strip())


def plain_entity(entity: str) -> str:
    return plain_name(entity).removeprefix("project:")


def plain_value(value: str) -> str:
    text = " ".join(value.casefold().split()).rstrip(".")
    return "yes" if text in _YES else "no" if text in _NO else text


def _words(text: str) -> list[str]:
    return _WORD.findall(text.casefold().replace("’", "'"))


def _stem(word: str) -> str:
    return word[:-1] if len(word) > 3 and word.endswith("s") and not word.endswith("ss") else word


def claim_of(key: str, value: str) -> Claim | None:
    """A yes or no is about its key. Anything else is about its own words, less those that affirm or deny."""
    if len(value) > MOST_CHARACTERS or len(key) > MOST_CHARACTERS:
        return None
    answer, named = plain_value(value), _words(_CAMEL.sub(" ", key))
    is_answer = answer in ("yes", "no")
    words = named if is_answer else _words(value)
    denials = sum(word in _DENYING for word in words) + (answer == "no")
    about = tuple(_stem(word) for word in words if word not in _DENYING and word not in _FILLER)
    # A bare value, such as `tabs`, states nothing without its key.
    if not about or (not is_answer and len(words) < 2):
        return None
    ignored = (_GENERIC, _FILLER, _DENYING)
    scope = {_stem(word) for word in named if not word.isdecimal() and not any(word in each for each in ignored)}
    return Claim(about, denials % 2 == 0, frozenset(scope.difference(about)))
