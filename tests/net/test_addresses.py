import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from p2pwild.net.addresses import is_nearby, parse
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
    "text",
    [
        *("", ":", "192.168.1.20", "192.168.1.20:", ":4000", "192.168.1.20:0", "a:65536", "a:-1"),
        *("192.168.1:4000", "192.168.1.256:4000", "192.168.01.20:4000", "0x7f:4000", "7:4000"),
        *("0.0.0.0:4000", "224.0.0.251:5353", "255.255.255.255:4000", "[::1]:4000"),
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
