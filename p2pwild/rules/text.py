"""Players' text: what a name may hold, and when two names count as one."""

import re
import unicodedata

MAX_NAME_CHARS = 24
MAX_TITLE_CHARS = 40
MAX_SENTENCE_CHARS = 200

# Controls, line breaks, direction overrides and lone surrogates: all that can disturb a screen.
_UNSAFE = r"\x00-\x1f\x7f-\x9f\u061c\u200b\u200e\u200f\u2028-\u202e\u2060-\u2069\ufeff"
SAFE_TEXT = f"^[^{_UNSAFE}]*$(?!\\n)"
_STRIP = re.compile(f"[{_UNSAFE}\ud800-\udfff]")


def tidy(text: str, limit: int = MAX_NAME_CHARS) -> str:
    """Typed text as the protocol accepts it. Empty if nothing visible remains."""
    words = _STRIP.sub("", " ".join(text.split())).split()
    return unicodedata.normalize("NFC", " ".join(words))[:limit].strip()


def folded(text: str) -> str:
    """Equal for names that differ only in case, width, spacing or invisible characters."""
    plain = unicodedata.normalize("NFKC", text).casefold()
    return " ".join("".join(c for c in plain if unicodedata.category(c) != "Cf").split())


def slug(text: str) -> str:
    """A name as the charter takes it for a reveal scheme."""
    return re.sub("[^a-z0-9]+", "-", text.lower()).strip("-")[:32] or "unnamed"
