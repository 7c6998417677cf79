"""Actions that the log never got to count only if they prove themselves."""

from msgspec.structs import replace

from p2pwild.card_protocol import actions as act
from p2pwild.consensus.messages import DoubleVote
from tools.scripted import Script


def ended(version=3):
    """Seat 0 has eaten seat 1, and each Objective is worth 1."""
    script = Script((1, 1), version=version)
    script.play()
    script.adjourn()
    return script, script.table


def test_each_audit_scores_a_game_that_was_cut_short_again():
    script, table = ended()
    first = table.stop("abandoned")
    assert (first.ending, first.scores, table.cut_short) == ("adjourned", (2, 0), True)
    assert table.take_loose(script.audit(1))
    second = table.stop("abandoned")
    assert second.scores == (2, 1) and second.head != first.head
    assert not table.take_loose(script.audit(1))
    assert table.take_loose(script.audit(0))
    assert (table.stop("abandoned").scores, table.cut_short) == ((3, 1), True)


def test_a_false_audit_convicts():
    script, table = ended()
    false = replace(script.secrets[0].audit(0), objective=bytes(32))
    assert table.take_loose(script.sign(0, false))
    result = table.stop("abandoned")
    assert (result.standing, result.winners) == (("expelled", "audited"), (1,))


def test_a_proof_ends_a_game_of_two_and_counts_once():
    script = Script((1, 1))
    script.play()
    table = script.table
    assert not table.take_loose(script.audit(1))  # there is no ending yet
    assert table.take_loose(script.accusation(1, 0))
    assert not table.take_loose(script.accusation(1, 0))
    result = table.stop("abandoned")
    assert (result.ending, result.winners) == ("dusk", (1,))


def test_what_proves_nothing_changes_nothing():
    script, table = ended()
    head, vote = table.head, act.read(script.accusation(0, 1).body).proof.first
    bodies = [act.Adjourn(), script.secrets[1].audit(1), act.Accuse(DoubleVote(vote, vote))]
    assert [table.take_loose(script.sign(0, body)) for body in bodies] == [False] * 3
    assert (table.head, table.loose, table.cut_short) == (head, [], False)


def test_nothing_is_loose_in_set_up_or_after_the_logs_own_result_or_a_fork():
    undealt, (whole, _), (forked, _) = Script((1, 1)), ended(), ended()
    whole.settle()
    forked.table.stop("abandoned")
    forked.table.stop("forked")
    scripts = undealt, whole, forked
    assert [it.table.take_loose(it.accusation(0, 1)) for it in scripts] == [False] * 3


def test_protocol_2_takes_nothing_loose_and_is_abandoned():
    script, table = ended(version=2)
    assert not table.take_loose(script.audit(0))
    assert table.stop("abandoned").ending == "abandoned"
