"""An order's own messages, to and from the wire. They are really encoded, so their size counts."""

import json
import math
import reprlib
from collections.abc import Mapping
from typing import Any

from p2pwild.consensus.messages import Action, OrderMessage
from p2pwild.crypto.encoding import Malformed, encode
from p2pwild.net.limits import MAX_FRAME_BYTES

MAX_MESSAGE_BYTES = MAX_FRAME_BYTES - 1024  # room for the frame around it
_ACTION = "$action"


def write(message: object) -> OrderMessage:
    """Raises `TypeError` or `ValueError`, in words for the order's author."""
    if not isinstance(message, Mapping) or not isinstance(message.get("type"), str):
        raise TypeError(f'a message is a dict with a "type" string, not {reprlib.repr(message)}')
    actions: list[Action] = []
    fields = _plain({key: value for key, value in message.items() if key != "type"}, actions)
    written = OrderMessage(message["type"], encode(fields).decode(), tuple(actions))
    if (size := len(encode(written))) > MAX_MESSAGE_BYTES:
        raise ValueError(
            f"this message takes {size >> 10} KiB, and a frame holds {MAX_MESSAGE_BYTES >> 10}: "
            "send it in parts"
        )
    return written


def read(message: OrderMessage) -> dict[str, Any]:
    """A cheat may have changed it, so this raises `Malformed`."""

    def restored(found: dict[str, Any]) -> object:
        return message.actions[found[_ACTION]] if _ACTION in found else found

    try:
        return {**json.loads(message.fields, object_hook=restored), "type": message.kind}
    except (ValueError, TypeError, IndexError, RecursionError):
        raise Malformed("an order's message cannot be read") from None


def _plain(value: object, actions: list[Action]) -> object:
    """Refuses whatever would arrive as something else, except that a tuple becomes a list."""
    if isinstance(value, Action):
        actions.append(value)
        return {_ACTION: len(actions) - 1}
    if isinstance(value, list | tuple):
        return [_plain(item, actions) for item in value]
    if isinstance(value, Mapping):
        for key in value:
            if not isinstance(key, str) or key == _ACTION:
                raise TypeError(f"{key!r} cannot be a key in a message: send a list of pairs")
        return {key: _plain(item, actions) for key, item in value.items()}
    if isinstance(value, int | str | None) or (isinstance(value, float) and math.isfinite(value)):
        return value
    raise TypeError(
        f"a message cannot hold {reprlib.repr(value)}: it takes actions, finite numbers, strings, "
        "booleans, None, lists and dicts"
    )
