"""The page is type-checked against the messages as they are now."""

from tools import page_types


def test_the_generated_declarations_are_not_stale():
    saved = page_types.TARGET.read_text(encoding="utf-8")
    assert saved == page_types.generate(), "run: python -m tools.page_types"


def test_a_page_may_leave_out_defaults_but_is_sent_every_field():
    text = page_types.generate()
    assert 'type Offer = {\n  do: "offer";\n  seat: number;\n  card?: number | null;\n' in text
    assert "  sound: Creature | null;\n" in text
