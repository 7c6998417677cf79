import pytest

pytestmark = pytest.mark.pettingzoo


@pytest.fixture
def parallel_env():
    """Imported late, so that the marker decides what a missing PettingZoo means."""
    from p2pwild.bots.zoo import parallel_env

    return parallel_env


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("players", [2, 4, 8])
def test_it_passes_pettingzoos_own_tests(parallel_env, players):
    from pettingzoo.test import parallel_api_test, parallel_seed_test

    parallel_api_test(parallel_env(players), num_cycles=300)
    parallel_seed_test(lambda: parallel_env(players))


def test_the_seed_decides_the_deal(parallel_env):
    deals = [parallel_env().reset(seed=s)[0]["seat_0"]["observation"].tolist() for s in (1, 1, 2)]
    assert deals[0] == deals[1] != deals[2]


def test_a_meet_by_the_documented_action_numbers(parallel_env):
    env = parallel_env(2)
    env.reset(seed=3)
    call_first_card_as_snerlep, offer_next_seat_first_card = 2 + 3 + 1, 2 + 3 + 15
    cards = tuple(env.view(agent).hand[0].creature for agent in env.agents)
    env.step({"seat_0": call_first_card_as_snerlep})
    env.step({"seat_1": offer_next_seat_first_card})
    env.step({"seat_0": offer_next_seat_first_card})
    (met,) = env.view("seat_0").history
    assert (met.call, met.cards) == ("snerlep", cards)


def test_rewards_add_up_to_the_scores_and_observations_fit_their_space(parallel_env):
    env = parallel_env(3, mating_bonus=True, max_cycles=5000)
    seen, _ = env.reset(seed=5)
    earned = dict.fromkeys(env.agents, 0)
    for agent in env.agents:
        env.action_space(agent).seed(len(agent) + int(agent[-1]))
    while env.agents:
        for observation in seen.values():
            observation["action_mask"][10:20] = 0  # only the first card calls
            observation["action_mask"][1:5] = 0  # no withdrawals or discards
        actions = {a: env.action_space(a).sample(seen[a]["action_mask"]) for a in env.agents}
        seen, rewards, ended, _, infos = env.step(actions)
        for agent, reward in rewards.items():
            earned[agent] += reward
            assert env.observation_space(agent).contains(seen[agent])
    assert all(ended.values())
    assert list(earned.values()) == [seat.score for seat in env.view("seat_0").seats]
    assert {earned[a] for a in earned if infos[a]["won"]} == {max(earned.values())} != {0}


def test_masked_actions_do_nothing_and_waiting_is_truncated(parallel_env):
    env = parallel_env(2, max_cycles=2)
    env.reset(seed=0)
    with pytest.raises(ValueError, match="not an action"):
        env.step({"seat_0": 999})
    assert env.step({"seat_0": 1})[4]["seat_0"] == {"refused": "masked"}
    assert env.step({})[2:4] == (
        {"seat_0": False, "seat_1": False},
        {"seat_0": True, "seat_1": True},
    )
