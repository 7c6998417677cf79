"""A connection lasts for as long as bytes move on it, in either direction."""

import socket
from functools import partial

import pytest
import trio
import trio.testing

from p2pwild.web.listener import IDLE_S, listen, serve_on

BLOCK = b"x" * 1000


@pytest.fixture
async def download(nursery):
    """Asks for a file. Gives the client's stream, and a channel for the blocks of the answer."""
    blocks, to_send = trio.open_memory_channel(0)

    async def app(scope, receive, send):
        await send({"type": "http.response.start", "status": 200, "headers": []})
        async for block in to_send:
            await send({"type": "http.response.body", "body": block, "more_body": True})

    sock = listen("127.0.0.1", ())
    nursery.start_soon(partial(serve_on, sock, app, max_message_bytes=100))
    client = socket.create_connection(sock.getsockname())
    async with trio.SocketStream(trio.socket.from_stdlib_socket(client)) as stream:
        await stream.send_all(b"GET / HTTP/1.1\r\nHost: a\r\n\r\n")
        assert (await stream.receive_some()).startswith(b"HTTP/1.1 200")
        yield stream, blocks


async def test_a_download_outlasts_the_idle_deadline_while_it_moves(mock_clock, download):
    stream, blocks = download
    for _ in range(5):
        mock_clock.jump(0.9 * IDLE_S)
        await trio.testing.wait_all_tasks_blocked()
        await blocks.send(BLOCK)
        assert BLOCK in await stream.receive_some()
        await trio.testing.wait_all_tasks_blocked()
    mock_clock.jump(IDLE_S)
    assert await stream.receive_some() == b""


async def test_a_download_that_nobody_reads_is_ended(mock_clock, download):
    stream, blocks = download
    size = 32 * 1024 * 1024
    await blocks.send(bytes(size))
    await trio.testing.wait_all_tasks_blocked()
    mock_clock.jump(IDLE_S)
    assert sum([len(data) async for data in stream]) < size
