"""Two processes with one key: exactly one changes it, and nobody without the key can cause that."""

import contextlib

import pytest
import trio

from p2pwild.net import tls
from tests.net.nodes import start, until
from tests.net.test_strangers import Wire, closed

GAME = [b"g" * 32]


async def copies(nursery):
    a = await start(nursery)
    return a, await start(nursery, a.identity)


def changing(*nodes):
    return [node.mesh.must_change_key.is_set() for node in nodes]


async def meet(a, b):
    """Until `a` has dialled `b`, and both have finished with it."""
    a.mesh.connect(b.address)
    await until(lambda: a.problems() == ["same_key"] and not b.mesh._shared_key._busy)


async def test_exactly_one_changes_even_when_both_dial_at_once(nursery):
    for _ in range(5):
        a, b = await copies(nursery)
        a.mesh.connect(b.address)
        b.mesh.connect(a.address)
        await until(lambda: any(changing(a, b)))  # noqa: B023
        await meet(a, b)
        await meet(b, a)
        assert sorted(changing(a, b)) == [False, True]
        assert not a.ups + b.ups


@pytest.mark.parametrize("player", [0, 1])
async def test_the_one_in_a_game_keeps_its_key_then_and_afterwards(nursery, player):
    for _ in range(5):  # ties are broken at random
        nodes = await copies(nursery)
        nodes[player].mesh.prefer(GAME)
        await meet(*nodes)
        nodes[player].mesh.prefer([])
        await meet(*nodes)
        assert changing(*nodes) == [player == 1, player == 0]


@pytest.mark.parametrize("first", [0, 1])
async def test_if_both_are_in_games_the_first_to_finish_changes(nursery, first):
    nodes = await copies(nursery)
    for node in nodes:
        node.mesh.prefer(GAME)
    await meet(*nodes)
    assert not any(changing(*nodes))
    nodes[first].mesh.prefer([])
    await until(lambda: any(changing(*nodes)))
    assert changing(*nodes) == [first == 0, first == 1]


@pytest.mark.parametrize(("opens_tls", "problem"), [(False, "myself"), (True, "not_p2pwild")])
async def test_a_reflection_changes_nothing(nursery, opens_tls, problem):
    a = await start(nursery)

    async def pump(source, sink):
        with contextlib.suppress(trio.BrokenResourceError):
            async for data in source:
                await sink.send_all(data)

    async def reflect(near):
        far = (await Wire.to(a)).stream
        if opens_tls:
            near = trio.SSLStream(near, tls.server_context()[0], server_side=True)
        else:
            far = far.transport_stream
        async with far, trio.open_nursery() as pumps:
            pumps.start_soon(pump, near, far)
            pumps.start_soon(pump, far, near)

    listeners = await trio.open_tcp_listeners(0, host="127.0.0.1")
    nursery.start_soon(trio.serve_listeners, reflect, listeners)
    a.mesh.connect(f"127.0.0.1:{listeners[0].socket.getsockname()[1]}")
    await until(lambda: a.problems() == [problem])
    assert changing(a) == [False]


async def test_claiming_our_key_without_proof_changes_nothing(nursery, caplog):
    a = await start(nursery)
    wire = await Wire.to(a)
    await wire.greet(key=a.key)
    await wire.send(wire.their_proof)
    await closed(wire.stream)
    await until(lambda: "wrongly signed" in caplog.text)
    assert changing(a) == [False]
