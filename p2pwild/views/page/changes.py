"""How one JSON value differs from another. The page's `changes.js` puts a change into effect.

A change is `[value]`, which replaces what was there, or an object with a change for each member
that differs. An array's members are named by their index, and by "length" if it has shrunk.
"""

from typing import Any

Change = list[Any] | dict[str, Any]


def change(old: object, new: object) -> Change:
    if isinstance(old, dict) and isinstance(new, dict) and old.keys() == new.keys():
        return {key: change(old[key], it) for key, it in new.items() if it != old[key]}
    if isinstance(old, list | tuple) and isinstance(new, list | tuple) and old and new:
        pairs = enumerate(zip(old, new, strict=False))
        members = {str(n): change(was, it) for n, (was, it) in pairs if it != was}
        members |= {str(n): [new[n]] for n in range(len(old), len(new))}
        return members | {"length": [len(new)]} if len(new) < len(old) else members
    return [new]
