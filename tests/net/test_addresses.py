import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from p2pwild.net.adapters import is_nearby
from p2pwild.net.addresses import format_address, host_of, parse
from p2pwild.net.report import Adapter


@pytest.mark.parametrize(
    "text",
    [
        "192.168.1.20:4000",
        "  192.168.1.20:4000\r\n",
        "192.168.1.20 : 4000",
        "\ufeff192.168.1.20:4000\u200e",
        "１９２．１６８．１．２０：４０００",
        "HTTP://192.168.1.20:4000/",
    ],
)
def test_an_address_is_read_as_people_paste_it(text):
    assert parse(text) == ("192.168.1.20", 4000)


def test_a_machines_name_is_an_address_too():
    assert parse("Anas-Laptop.local:4000") == ("anas-laptop.local", 4000)


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("192.168.1.20", "192.168.1.20:7777"),
        ("Ana.local", "ana.local:7777"),
        ("[FD00:0::5]:4000", "[fd00::5]:4000"),
        ("http://[fd00::5]:4000/", "[fd00::5]:4000"),
        ("[fd00::5]", "[fd00::5]:7777"),
        ("fd00::5:4000", "[fd00::5:4000]:7777"),
        ("::1", "[::1]:7777"),
        ("[fe80::5%Wlan0]:4000", "[fe80::5%Wlan0]:4000"),
        ("[::ffff:10.0.0.5]:4000", "10.0.0.5:4000"),
    ],
)
def test_bare_and_ipv6_addresses_have_one_spelling(text, shown):
    host, port = parse(text)
    assert format_address(host, port) == shown
    assert parse(shown) == (host_of(shown), port)


@pytest.mark.parametrize(
    "text",
    [
        *("", ":", "nonsense", "7", "192.168.1.20:", ":4000", "192.168.1.20:0", "a:65536", "a:-1"),
        *("192.168.1:4000", "192.168.1.256:4000", "192.168.01.20:4000", "0x7f:4000", "7:4000"),
        *("0.0.0.0:4000", "224.0.0.251:5353", "255.255.255.255:4000", "[::]:4000"),
        *("[ff02::1]", "[::1", "[10.0.0.5]:1", "[::1]:0", "1:2:3", "::ffff:0.0.0.0", "fe80::1%"),
        *("a..b:4000", ".:4000", "a" * 64 + ":4000", "a b:4000", "a\0:4000", "a:" + "9" * 5000),
    ],
)
def test_what_names_no_one_machine_is_refused_in_one_safe_line(text):
    with pytest.raises(ValueError, match="is not an address like") as caught:
        parse(text)
    assert str(caught.value).isprintable()


@settings(derandomize=True, deadline=None, database=None)
@given(st.text() | st.from_regex(r"[0-9a-fx._-]{1,20}:[0-9]{1,5}", fullmatch=True))
def test_any_text_is_refused_or_fit_for_a_resolver(text):
    try:
        host, port = parse(text)
    except ValueError:
        return
    assert host.encode("idna") == host.encode("ascii")
    assert 0 < port < 65536


def test_a_hint_is_followed_only_to_private_addresses_and_our_own_subnets():
    campus = [Adapter("wlan0", "18.20.30.40", 16, virtual=False)]
    assert all(is_nearby(host, []) for host in ("10.1.2.3", "192.168.1.9", "100.64.0.1"))
    assert is_nearby("18.20.1.1", campus)
    assert not is_nearby("18.21.1.1", campus)
    assert not is_nearby("laptop.local", campus)


def test_an_ipv6_hint_is_followed_no_further():
    home = [Adapter("wlan0", "2a00:1:2:3::9", 128, virtual=False)]
    assert all(is_nearby(host, home) for host in ("fd00::5", "fe80::5", "2a00:1:2:3::5"))
    far = ("2a00:1:2:4::5", "2001::5", "2002:808:808::1", "::ffff:8.8.8.8", "192.0.0.2")
    assert not any(is_nearby(host, home) for host in far)
