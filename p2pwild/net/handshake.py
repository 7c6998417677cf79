"""The signed handshake, which ties a TLS channel to two lasting identities.

The dialler greets; the listener greets back and proves its key; the dialler proves its own. Both
proofs cover the listener's certificate, so whoever sits between two TLS channels is found out.
"""

import os
from typing import Annotated, Literal, TypeVar

import msgspec
from msgspec import Struct

from p2pwild.crypto.encoding import (
    NO_GAME,
    PROTOCOL_VERSION,
    Bytes32,
    Malformed,
    Signature,
    decode,
    encode,
)
from p2pwild.crypto.keys import Identity, usable_identity, verify
from p2pwild.net.channel import Channel
from p2pwild.net.tls import fingerprint

T = TypeVar("T")


class Banner(Struct, frozen=True):
    """The part of a greeting that every version keeps, so that each can name the other."""

    protocol: Literal["p2pwild"]
    version: Annotated[int, msgspec.Meta(ge=0, le=2**31)]


class Greeting(Banner, frozen=True, forbid_unknown_fields=True):
    """Each side's first frame: the key that it claims, and a fresh nonce."""

    key: Bytes32
    nonce: Bytes32


class KeyProof(Struct, frozen=True, forbid_unknown_fields=True):
    """A signature on both greetings and the listener's certificate."""

    signature: Signature


class Full(Struct, frozen=True):
    """Sent in place of the listener's proof when it has no room."""

    full: bool = False


_BANNER = msgspec.json.Decoder(Banner)
_GREETING = msgspec.json.Decoder(Greeting)
_PROOF = msgspec.json.Decoder(KeyProof)
_FULL = msgspec.json.Decoder(Full)


class WrongVersion(Exception):
    """The other side speaks another version of the protocol."""

    def __init__(self, version: int) -> None:
        super().__init__(f"it speaks p2pwild protocol {version}, and we speak {PROTOCOL_VERSION}")
        self.version = version


class NoRoom(Exception):
    """The listener has all the strangers that it takes."""


class Handshake:
    """Owns one side's greeting, and the transcript that both sides sign.

    `key` is the other side's, and only a claim until it is proved.
    """

    def __init__(self, identity: Identity, channel: Channel) -> None:
        self.key = b""
        self.certificate = b""  # the fingerprint that a dialler was shown
        self._identity = identity
        self._channel = channel
        self._mine = Greeting("p2pwild", PROTOCOL_VERSION, identity.key, os.urandom(32))
        self._transcript: tuple[bytes, ...] = ()

    async def open_as_dialler(self) -> None:
        """Learn who is listening. Until `prove("dialler")` the listener counts this as no link."""
        self.certificate = certificate = fingerprint(await self._channel.secure())
        self._channel.send(encode(self._mine))
        theirs = self._read_greeting(await self._channel.receive())
        self._transcript = self._mine.key, theirs.key, self._mine.nonce, theirs.nonce, certificate
        answer = await self._channel.receive()
        if self._parse(_FULL, answer).full:
            raise NoRoom
        self.check("listener", answer)

    async def open_as_listener(self, certificate: bytes) -> None:
        await self._channel.secure()
        frame = await self._channel.receive()
        self._channel.send(encode(self._mine))  # whatever its version, so that it learns ours
        theirs = self._read_greeting(frame)
        self._transcript = theirs.key, self._mine.key, theirs.nonce, self._mine.nonce, certificate

    def prove(self, role: Literal["dialler", "listener"]) -> None:
        self._channel.send(encode(KeyProof(self._identity.sign(self._statement(role)))))

    def check(self, role: Literal["dialler", "listener"], frame: bytes) -> None:
        signature = self._parse(_PROOF, frame).signature
        if not verify(self.key, signature, self._statement(role)):
            raise self._channel.refuse("its handshake is wrongly signed")

    def send_full(self) -> None:
        self._channel.send(encode(Full(True)))

    def _statement(self, role: str) -> bytes:
        return NO_GAME.statement("hello", role, *self._transcript)

    def _read_greeting(self, frame: bytes) -> Greeting:
        version = self._parse(_BANNER, frame).version
        if version != PROTOCOL_VERSION:
            raise WrongVersion(version)
        greeting = self._parse(_GREETING, frame)
        if not usable_identity(greeting.key):
            raise self._channel.refuse("its key is unusable")
        self.key = greeting.key
        return greeting

    def _parse(self, decoder: msgspec.json.Decoder[T], frame: bytes) -> T:
        try:
            return decode(decoder, frame)
        except Malformed as error:
            raise self._channel.refuse(f"its handshake is malformed ({error})") from None
