from typing import get_args

import pytest
from msgspec.structs import replace

from p2pwild.cli.doctor import findings
from p2pwild.i18n import LANGUAGES, Words
from p2pwild.lobby.presence import Presence, Setting
from p2pwild.net.report import Adapter, DialFailure, LinkReport, NetReport, OtherVersion, Problem
from p2pwild.rules.charter import Options, Player
from p2pwild.views.network_advice import advise

HERE = NetReport(("10.0.0.5:4000",), (Adapter("wlan0", "10.0.0.5", 24, False),), mdns="on")
FRIEND = LinkReport(b"f" * 32, "10.0.0.6", dialled=True, remote=True)
OWN_GAME = LinkReport(b"o" * 32, "10.0.0.5", dialled=True, remote=False)


def told(report, alone_s=0, platform="linux", **environment):
    notes = advise(report, alone_s, platform, environment)
    for language in LANGUAGES:
        for note in notes:
            assert note.key in Words(language).all
            assert "{" not in Words(language).note(note)
    return " ".join(Words("en").note(note) for note in notes)


def failing(problem, source="typed", was_linked=False):
    return replace(
        HERE, failures=(DialFailure("10.0.0.6:4001", source, None, problem, was_linked),)
    )


def presence(name, *links):
    players, keys = (Player("owner", name, 0, "person"),), [n.encode() for n in links]
    setting = Setting(0, False, Options())
    return Presence(name.encode(), "Den", bytes(32), players, setting, links=tuple(keys))


def test_a_healthy_network_needs_no_advice():
    assert not told(HERE, alone_s=2)
    assert not told(replace(HERE, links=(FRIEND,), sighted=(FRIEND.key,)), alone_s=60)


@pytest.mark.parametrize(
    ("platform", "setting"),
    [("linux", "ufw allow 4000"), ("win32", "Windows Security"), ("darwin", "Local Network")],
)
def test_an_empty_lobby_shows_its_address_and_the_likely_causes(platform, setting):
    advice = told(HERE, 9, platform)
    assert all(words in advice for words in ("10.0.0.5:4000", "isolate", "VPN", setting))


@pytest.mark.parametrize("problem", sorted({*get_args(Problem)} - {"other_version", "other_peer"}))
def test_a_typed_address_that_fails_is_explained_at_once(problem):
    assert "10.0.0.6:4001" in told(failing(problem))


def test_a_friend_who_left_is_no_network_fault():
    assert not told(failing("refused", was_linked=True))
    assert "announced" not in told(failing("timeout", "mdns", was_linked=True), 9)
    assert "announced at 10.0.0.6:4001" in told(failing("timeout", "mdns"), 9)


def test_only_macos_is_sent_to_the_local_network_setting():
    assert "Local Network" in told(failing("no_route", "mdns"), platform="darwin")
    assert not told(failing("no_route", "mdns"), platform="linux")


@pytest.mark.parametrize(
    "environment", [{"TERM_PROGRAM": "Apple_Terminal"}, {"SSH_CONNECTION": "x"}]
)
def test_a_mac_that_needs_no_local_network_permission_is_not_sent_there(environment):
    assert "Local Network" not in told(failing("no_route", "mdns"), 9, "darwin", **environment)


@pytest.mark.parametrize("source", ["typed", "hint"])
def test_a_wrong_address_is_not_blamed_on_the_local_network_permission(source):
    assert "Local Network" not in told(failing("no_route", source), platform="darwin")


def test_settings_are_named_as_the_system_lists_them():
    for platform in ("win32", "darwin"):
        assert "allow Python" in told(HERE, 9, platform, P2PWILD_APP="1")
    assert "switch on p2pwild or Python" in told(HERE, 9, "darwin", P2PWILD_APP="1")
    assert "switch on the terminal" in told(HERE, 9, "darwin", TERM_PROGRAM="iTerm.app")


def test_lost_multicast_is_no_fault_while_broadcast_finds_peers():
    linked = replace(HERE, links=(FRIEND,))
    assert "multicast" in told(linked, 9)
    assert not told(replace(linked, beacons=(FRIEND.key,)), 9)


def test_doctor_gives_an_ipv6_address_with_the_port_that_the_game_will_use():
    report = NetReport(("[fd00::5]:40123",), (Adapter("wlan0", "fd00::5", 64, False),), mdns="on")
    text = "\n".join(findings(Words("en"), report, [], set(), 7777))
    assert "your address: [fd00::5]:7777" in text
    assert "40123" not in text


@pytest.mark.parametrize(("version", "age"), [(0, "older"), (9, "newer")])
def test_another_version_is_named(version, age):
    advice = told(replace(HERE, other_versions=(OtherVersion("10.0.0.6", version),)))
    assert f"10.0.0.6 has a{'n' * (age == 'older')} {age} p2pwild (protocol {version}" in advice


def test_a_machine_with_no_network_is_told_so_unless_it_asked_for_loopback():
    offline = NetReport(("127.0.0.1:4000",), mdns="deaf")
    assert told(offline, 9).startswith("This machine is not on a network")
    assert not told(replace(offline, interface="127.0.0.1"), 9)


def test_a_likely_vpn_is_named():
    adapters = (*HERE.adapters, Adapter("wg0", "10.9.0.2", 32, virtual=True))
    assert "If wg0 is a VPN" in told(replace(HERE, adapters=adapters), 9)


@pytest.mark.parametrize("language", LANGUAGES)
def test_doctor_says_who_can_play_through_whom(language):
    peers = [
        presence("Ana", "Cy"),
        presence("Bo", "Cy"),
        presence("Cy", "Ana", "Bo"),
        presence("Di"),
    ]
    links = tuple(replace(FRIEND, key=peer.key) for peer in peers[1:])
    words = Words(language)
    report = replace(HERE, links=links, sighted=(b"Bo",))
    text = "\n".join(findings(words, report, peers, {link.key for link in links}, 7777))
    assert words.say("doctor.relayed", a="Ana (1)", b="Bo (2)", relays="Cy (3)") in text
    assert words.say("doctor.apart", a="Cy (3)", b="Di (4)") in text
    assert words.say("doctor.not_me", name="Ana (1)") in text
    assert words.say("doctor.open_one") in text
    assert "doctor." not in text
    assert "{" not in text


@pytest.mark.parametrize("platform", ["linux", "win32", "darwin"])
def test_firewall_advice_names_every_port_and_who_may_open_them(platform):
    advice = told(HERE, 9, platform)
    needed = ("TCP port 4000", "8888 to 8899 for phones", "UDP 5353 and 7777", "administrator")
    assert all(words in advice for words in needed)


@pytest.mark.parametrize("mdns", ["on", "deaf", "failed"])
@pytest.mark.parametrize("platform", ["linux", "darwin"])
def test_a_second_game_on_this_machine_changes_no_advice(platform, mdns):
    alone = replace(HERE, mdns=mdns)
    assert told(replace(alone, links=(OWN_GAME,)), 9, platform) == told(alone, 9, platform)


WITH_BO = replace(HERE, links=(replace(FRIEND, key=b"Bo"),), sighted=(b"Bo",))


@pytest.mark.parametrize(
    ("report", "port", "said", "fit"),
    [
        (WITH_BO, 4000, "Phones were not tried", True),
        (replace(WITH_BO, mdns="failed", sighted=()), 4000, "join by address", True),
        (replace(WITH_BO, failures=failing("timeout", "mdns").failures), 4000, "announced", False),
        (replace(WITH_BO, outward_only=True), 4000, "phones cannot load", False),
        (replace(WITH_BO, outward_only=True), 7777, "could not use the game's port", False),
    ],
)
def test_doctor_claims_no_more_than_it_saw(report, port, said, fit):
    text = "\n".join(findings(Words("en"), report, [presence("Bo")], {b"Bo"}, port))
    assert said in text
    assert ("fit for a game with Bo" in text) == fit
