"""A node's writes, each waited for."""

from p2pwild.node.effects import BeginJournal, DropJournal, SaveRecord


def write(store, *writes):
    store.start(writes)
    store.wait()
    return store.done


def finish(store, lines=(b"record",), game=b"g" * 32):
    write(store, SaveRecord(game, list(lines)), DropJournal())


def begin(store, signed, seed):
    write(store, BeginJournal(signed, seed, {}))
