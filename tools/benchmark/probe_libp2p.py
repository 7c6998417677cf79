"""A py-libp2p peer with its defaults, found by mDNS, on one signed gossipsub topic.

For a lab host only, and for the one version that `baselines.py` installs.
"""

import contextlib
import sys
from importlib import import_module
from typing import Any

import trio

from tools.benchmark.probe import obey, stamp

PORT = 4001
TOPIC = "benchmark"
PAYLOAD_BYTES = 192


def _load(module: str, name: str) -> Any:
    """py-libp2p lives in an environment of its own, which the type checker cannot see."""
    return getattr(import_module(module), name)


def _keep_to_the_lab(address: str) -> None:
    """It would learn its own address by connecting a socket to a public one."""
    broadcaster = _load("libp2p.discovery.mdns.broadcaster", "PeerBroadcaster")
    if "_get_local_ips" not in vars(broadcaster):
        sys.exit("this py-libp2p finds its address in a way that has not been reviewed")
    broadcaster._get_local_ips = lambda _: [address]


async def main(address: str, count: str) -> None:
    _keep_to_the_lab(address)
    listen = [_load("multiaddr", "Multiaddr")(f"/ip4/{address}/tcp/{PORT}")]
    token = trio.lowlevel.current_trio_token()
    post, found = trio.open_memory_channel[Any](256)
    discovery = _load("libp2p.discovery.events.peerDiscovery", "peerDiscovery")
    discovery.register_peer_discovered_handler(lambda i: token.run_sync_soon(post.send_nowait, i))
    host = _load("libp2p", "new_host")(listen_addrs=listen, enable_mDNS=True)
    # These degrees give a full mesh of up to eight, so that every message takes one hop.
    router = _load("libp2p.pubsub.gossipsub", "GossipSub")(
        ["/meshsub/1.0.0"], degree=7, degree_low=7, degree_high=12, heartbeat_interval=1
    )
    pubsub = _load("libp2p.pubsub.pubsub", "Pubsub")(host, router, strict_signing=True)
    service = _load("libp2p.tools.anyio_service", "background_trio_service")

    async def connect() -> None:
        async for info in found:
            with contextlib.suppress(Exception):  # the other side dials too
                await host.connect(info)
            if len(host.get_connected_peers()) >= int(count) - 1:
                stamp("connected")

    async def listen_to(subscription: Any) -> None:
        while True:
            message = await subscription.get()
            stamp(f"seen {int(message.data)}")

    async def send(number: int) -> None:
        stamp(f"sent {number}")
        await pubsub.publish(TOPIC, str(number).encode().ljust(PAYLOAD_BYTES))

    async with host.run(listen), service(pubsub), service(router), trio.open_nursery() as nursery:
        nursery.start_soon(connect)
        await pubsub.wait_until_ready()
        nursery.start_soon(listen_to, await pubsub.subscribe(TOPIC))
        await obey(send=send, meshed=lambda: len(router.mesh.get(TOPIC, ())) >= int(count) - 1)
        nursery.cancel_scope.cancel()


if __name__ == "__main__":
    trio.run(lambda: main(*sys.argv[1:]))
