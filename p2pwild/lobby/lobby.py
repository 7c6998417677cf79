"""One peer's side of the ownerless lobby.

Each peer announces the terms on which it is ready. When everybody on my roster is ready on my
terms, I sign the charter that our presences imply. With every signature, the game begins.
"""

import math
from collections.abc import Callable, Collection, Iterable
from typing import Any, NamedTuple

from msgspec.structs import replace

from p2pwild.consensus.genesis import agree, game_id, signed_by_all
from p2pwild.crypto.encoding import NO_GAME, encode
from p2pwild.crypto.keys import Identity
from p2pwild.lobby.consent import Consent
from p2pwild.lobby.presence import (
    ANNOUNCE_EVERY_S,
    MAX_ADDRESSES,
    MAX_KEYS_LISTED,
    Announcement,
    Directory,
    Party,
    Presence,
    Progress,
    Setting,
    Unchanged,
)
from p2pwild.lobby.roster import Roster, arrange
from p2pwild.rules.charter import Charter, Options, Player, SignedCharter, Tally
from p2pwild.rules.text import folded

ARRIVING_S = 2.0  # in which a peer that has just sat down hears whoever was there before it
SIGNATURES_WAIT_S = 3.0
SIGN_AGAIN_AFTER_S = 0.25
MAX_VERSION_STEP = 1_000_000  # each second, so that nobody can jump to the last version for good


class LobbyStatus(NamedTuple):
    """Everything that a lobby's screen is drawn from."""

    me: Presence
    others: list[Presence]
    practice: bool
    ready: bool
    awaited_players: int | None


class Remembered(NamedTuple):
    """What a peer brings back to a table from an earlier visit."""

    setting: Setting
    left_off: tuple[bytes, ...]
    outdated: tuple[bytes, ...]  # the hashes of settings that `setting` has replaced


def setting_hash(setting: Setting) -> bytes:
    return NO_GAME.digest("setting", setting)[:8]


class Lobby:
    """Owns this peer's presence and consent, the directory of others', and the roster."""

    def __init__(
        self,
        identity: Identity,
        players: tuple[Player, ...],
        consent: Consent,
        entropy: Callable[[int], bytes],
        schemes: Collection[str],
    ) -> None:
        self.me = Presence(
            identity.key, "", entropy(32), players, Setting(0, False, consent.requested)
        )
        self.consent = consent
        self.practice = False  # a table of this peer alone, which is never announced
        self.directory = Directory()
        self.links: set[bytes] = set()
        self.schemes = schemes
        self.deadline = 0.0
        self._outbox: list[tuple[bytes, Announcement | Unchanged]] = []
        self._identity = identity
        self._remembered: Remembered | None = None  # until it has heard the table's setting
        self._arrived_at = math.inf
        self._status: LobbyStatus | None = None  # until something changes
        self._parts: dict[type, Party | Progress] = {}
        self._entropy = entropy
        self._announced: Announcement | None = None
        self._repeated: Announcement | None = None  # the one of the last round
        self._announce_at = 0.0
        self._roster: Roster | None = None  # until something changes
        self._seats: tuple[object, float] = (None, 0.0)  # and since when they have stood
        self._signed: tuple[Charter, float] | None = None  # and until when it binds this peer
        self._sign_at = -math.inf
        self._max_version = MAX_VERSION_STEP
        self._last_game: bytes | None = None

    @property
    def seated(self) -> bool:
        return self.practice or bool(self.me.table)

    @property
    def options(self) -> Options:
        return self.me.setting.options

    @property
    def setting(self) -> Setting:
        """The table's. During a game this peer's own stays as it was, but the room can change."""
        return self._best_setting() if self.me.playing else self.me.setting

    @property
    def roster(self) -> Roster:
        if self._roster is None:
            others = [p for p in self.directory.presences() if self.at_my_table(p)]
            self._roster = arrange(self.me, others, self._last_game)
        return self._roster

    @property
    def status(self) -> LobbyStatus:
        if self._status is None:
            ready = self.me.agreed is not None or self.consent.awaits_rematch
            others = self.directory.presences()
            self._status = LobbyStatus(self.me, others, self.practice, ready, self.consent.players)
        return self._status

    @property
    def voiced(self) -> list[Presence]:
        """The other peers at the table, but for those that are left off."""
        roster = self.roster
        return [it for it in roster.here if it is not self.me and roster.place_of(it) != "left_off"]

    @property
    def setting_to_keep(self) -> Setting:
        mine = self.me.setting
        return self._remembered.setting if self._remembered and not mine.version else mine

    def has_settled(self, now: float) -> bool:
        """Whether it has been at its table for long enough to have heard everybody."""
        return now >= self._arrived_at + ARRIVING_S

    @property
    def has_say(self) -> bool:
        """A peer that is left off follows the table's options, and cannot change them."""
        return self.roster.place_of(self.me) != "left_off"

    def shouts(self, players: Iterable[Player]) -> bool:
        """Whether these play in one room. A person alone with bots has nobody to shout at."""
        return self.setting.same_room and sum(it.kind != "bot" for it in players) > 1

    @property
    def cosigners(self) -> tuple[bytes, ...]:
        """The peers of the charter that this one has signed, while it waits for the rest."""
        return self._signed[0].keys if self._signed else ()

    def at_my_table(self, presence: Presence | None) -> bool:
        mine = self.me.table
        return presence is not None and bool(mine) and folded(presence.table) == folded(mine)

    # What the other parts of its node have to say

    def show(self, part: Party | Progress) -> None:
        if part != self._parts.get(type(part)):
            self._parts[type(part)] = part
            self._update(**part._asdict())

    def show_addresses(self, addresses: tuple[str, ...]) -> None:
        self._update(addresses=addresses[:MAX_ADDRESSES])

    def _update(self, **fields: Any) -> None:
        me = replace(self.me, **fields)
        if me != self.me:
            self.me = me
            self._changed()

    # What this peer's player does

    def join(self, table: str, practice: bool = False, kept: Remembered | None = None) -> None:
        """An empty name, outside practice, is home.

        A setting from an earlier visit starts at version 0, so that the table's own wins. It gets
        its version back if the table has none, or has one that this peer has seen replaced.
        """
        self.practice, self._remembered, self._arrived_at = practice, kept, math.inf
        self.consent.withdraw(automatic_too=False)
        self._renew_nonce()
        requested = self.consent.requested
        fresh = Setting(0, False, requested, self.me.name if requested != Options() else "")
        setting = replace(kept.setting, version=0) if kept else fresh
        self._update(table=table, left_off=kept.left_off if kept else (), setting=setting)

    def choose(self, options: Options) -> None:
        setting = self.me.setting
        shelved = () if options.deck else setting.options.deck or setting.shelved
        self.propose(replace(self.setting, by_hand=True, options=options, shelved=shelved))

    def propose(self, changed: Setting) -> None:
        """Put a changed copy of the table's setting in its place."""
        self._update(setting=replace(changed, version=changed.version + 1, by=self.me.name))

    def leave_off(self, key: bytes, off: bool) -> None:
        """A peer that leaves itself off sits out, and only watches."""
        keys = [other for other in self.me.left_off if other != key]
        if off:
            keys.append(key)
        self._update(left_off=tuple(keys[-MAX_KEYS_LISTED:]))

    def agree(self) -> None:
        """Be ready for the roster and the options as they are now."""
        self.consent.give(self.roster.terms(self.options))
        self._changed()

    def agree_to_rematch(self, options: Options) -> None:
        self.consent.give_rematch(self.roster, options)
        self._changed()

    def withdraw(self) -> None:
        self.consent.withdraw()
        self._changed()

    def _changed(self) -> None:
        self._roster, self._status, self.deadline = None, None, -math.inf

    # What its game does

    def enter_game(self, signed: SignedCharter) -> None:
        """Show as playing. The signature stays up for those who have yet to collect it."""
        charter = signed.charter
        place, game = charter.keys.index(self.me.key), game_id(charter)
        setting = self.me.setting
        if setting.options != charter.options:
            setting = replace(setting, options=charter.options, shelved=())
        self._signed = None
        self.practice = not charter.table
        self.consent.withdraw(automatic_too=False)
        self._update(
            table=charter.table,
            nonce=charter.members[place].nonce,
            setting=setting,
            signed=(game, signed.signatures[place]),
            playing=game,
        )
        seated = tuple(player.id for player in charter.members[place].players)
        self.show(Progress(self.me.dealt, seated, (), False))

    def leave_game(self, finished: bool) -> None:
        self._last_game = self.me.playing if finished else None
        if finished:
            self._update(finished=self.me.playing)
        self._renew_nonce()

    def _renew_nonce(self) -> None:
        self._signed = None
        self._update(nonce=self._entropy(32), agreed=None, signed=None, playing=None)
        self.show(Progress(self.me.dealt, (), (), False))

    # What the network does

    def link_up(self, key: bytes) -> None:
        self.links.add(key)
        self._announce_at, self._repeated = -math.inf, None
        self._changed()
        self._update(links=tuple(sorted(self.links)[:MAX_KEYS_LISTED]))

    def link_down(self, key: bytes) -> None:
        self.links.discard(key)
        self.directory.drop(key)
        self._changed()
        self._update(links=tuple(sorted(self.links)[:MAX_KEYS_LISTED]))

    def repeat_to(self, key: bytes) -> None:
        if self._announced:
            self._outbox.append((key, self._announced))

    def is_new(self, sender: bytes, announcement: Announcement, now: float) -> bool:
        mine = announcement.presence.key == self.me.key
        return not mine and not self.directory.refresh(sender, announcement, now)

    def receive(self, sender: bytes, announcement: Announcement, now: float, relay: bool) -> None:
        """Take an announcement that `is_new`. Raises `Malformed` to drop it.

        Without `relay`, the next round of announcements passes it on.
        """
        presence = announcement.presence
        before = self.directory[presence.key]
        self.directory.add(sender, announcement, now)
        self._changed()
        if relay:
            self._relay([announcement], self.links)
        if sender == presence.key and before is None:
            self._relay(self.directory.first_hand(), [sender])

    def step(self, now: float) -> SignedCharter | None:
        """Returns a charter once it has every signature."""
        due = now >= self._announce_at
        if due and self.directory.expire(now):
            self._changed()
        self._arrived_at, signed = min(self._arrived_at, now), None
        self._stand_by_remembered(now)
        if now < self.deadline:
            return None
        self._status = None  # consent may lapse
        if self.seated and not self.me.playing:
            if not self._signed:
                self._adopt_options()
                self._stand_by_remembered(now)
                self._sign_if_agreed(now)
            if self._signed:
                signed = self._collect_signatures(*self._signed, now)
        self._announce(due, now)
        self.deadline = min(self._announce_at, self._sign_at if self._sign_at > now else math.inf)
        return signed

    def take_outbox(self) -> list[tuple[bytes, Announcement | Unchanged]]:
        outbox, self._outbox = self._outbox, []
        return outbox

    def _stand_by_remembered(self, now: float) -> None:
        kept, mine = self._remembered, self.me.setting
        if kept and ((outdated := setting_hash(mine) in kept.outdated) or self.has_settled(now)):
            self._remembered = None
            if outdated or not mine.version:
                self._update(setting=kept.setting)

    def _best_setting(self) -> Setting:
        def rank(setting: Setting) -> tuple[int, bool, bytes]:
            return setting.version, setting.by_hand, encode(setting)

        mine, roster = self.me.setting, self.roster
        voiced = (p.setting for p in roster.here if roster.place_of(p) != "left_off")
        best = max(voiced, key=rank, default=mine)
        return replace(best, version=min(best.version, max(mine.version, self._max_version)))

    def _adopt_options(self) -> None:
        self._update(setting=self._best_setting())
        mine = self.me.setting
        wanted = self.consent.with_requests(mine.options)
        # A person's own choice, or a friend's, outranks a flag. A bot has only its flags.
        insists = not mine.by_hand or self.me.players[0].kind == "bot"
        if insists and wanted != mine.options and self.has_say:
            self.propose(replace(self.setting, options=wanted, shelved=()))

    def _sign_if_agreed(self, now: float) -> None:
        roster, options = self.roster, self.options
        if self._seats[0] != roster.seats:
            self._seats = (roster.seats, now)
        ready = (
            self.me.key in roster.players
            and options.reveal in self.schemes
            and self.consent.covers(roster, options, now - self._seats[1])
        )
        if self.me.key not in roster.players:
            self.consent.withdraw(automatic_too=False)
        self._update(agreed=roster.terms(options) if ready else None)
        seated = self.roster.seated
        if not ready or now < self._sign_at or any(p.agreed != self.me.agreed for p in seated):
            return
        charter = self.roster.charter(options)
        game = game_id(charter)
        # A peer that signed another charter is about to change its nonce, which would void ours.
        if all(p.signed is None or p.signed[0] == game for p in seated):
            self._signed = (charter, now + SIGNATURES_WAIT_S)
            self._update(signed=(game, agree(self._identity, charter)))

    def _collect_signatures(
        self, charter: Charter, until: float, now: float
    ) -> SignedCharter | None:
        game = game_id(charter)
        signatures = []
        possible = now < until
        for member in charter.members:
            presence = self.me if member.key == self.me.key else self.directory[member.key]
            if presence is None or presence.nonce != member.nonce:
                possible = False
            elif presence.signed and presence.signed[0] == game:
                signatures.append(presence.signed[1])
            elif presence.signed or presence.agreed != self.me.agreed:
                possible = False
        if signed_by_all(charter, signatures):
            return SignedCharter(charter, tuple(signatures))
        if not possible:
            self._renew_nonce()  # one signature for each nonce
            self._sign_at = now + SIGN_AGAIN_AFTER_S
        return None

    def _announce(self, due: bool, now: float) -> None:
        public = self.me
        if self.practice:
            plain, owner = Setting(0, False, Options()), replace(public.players[0], tally=Tally())
            public = Presence(public.key, "", bytes(32), (owner,), plain)
            public = replace(public, links=self.me.links, addresses=self.me.addresses)
        last = self._announced
        if last is None or last.presence != public:
            counter = last.counter + 1 if last else 0
            last = Announcement(public, counter, self._identity.sign(public.statement(counter)))
        elif not due:
            return
        self._announced = last
        # A change is sent whole in the next round too, in case it was dropped as one of too many.
        whole = last is not self._repeated
        self._outbox += [
            (key, last if whole else Unchanged(last.counter)) for key in sorted(self.links)
        ]
        if due:
            self._repeated = last
            self._max_version = self.me.setting.version + MAX_VERSION_STEP
            self._announce_at = now + ANNOUNCE_EVERY_S
            self._relay(self.directory.first_hand(), self.links)

    def _relay(self, announcements: list[Announcement], keys: Collection[bytes]) -> None:
        """Pass my table's presences, one hop only, to those who have no link to their authors."""
        for key in sorted(keys):
            listener = self.directory[key]
            if listener is not None:
                self._outbox += [
                    (key, it)
                    for it in announcements
                    if it.presence.key != key
                    and it.presence.key not in listener.links
                    and self.at_my_table(it.presence)
                ]
