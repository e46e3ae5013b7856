from merklink.link._bridge import Role
from merklink.link._timers import PollTimer, RoleTimer


def polls(timer, start, stop, connected=True):
    """The milliseconds at which it polls."""
    return [ms for ms in range(start, stop) if timer.due(ms / 1000 + 1e-9 * ms, connected)]


def test_polls_back_off_to_two_a_second():
    assert polls(PollTimer(0), 0, 2000) == [50, 150, 350, 750, 1250, 1750]


def test_a_slow_link_is_given_two_round_trips():
    timer = PollTimer(0)
    timer.sent(1, 0)
    timer.heard(0.2, 1)
    assert polls(timer, 200, 700) == [600]


def test_no_poll_goes_out_without_a_connection_and_one_as_soon_as_it_is_back():
    timer = PollTimer(0)
    assert polls(timer, 0, 800)[-1] == 750
    assert not polls(timer, 800, 900, connected=False)
    assert polls(timer, 900, 1001) == [900, 1000]


def test_a_requester_turns_peripheral_only_while_it_finds_nobody():
    timer = RoleTimer(0)
    assert timer.role(100, connected=True) == timer.role(101.9, connected=False) == Role.CENTRAL
    assert timer.role(104, connected=False) == Role.PERIPHERAL
    assert timer.role(106, connected=False) == Role.CENTRAL


def test_a_requester_that_yields_is_briefly_the_peripheral_first():
    timer = RoleTimer(0, yields=True)
    roles = [timer.role(now, connected=False) for now in (0.39, 0.8, 1.59, 2.4, 3.39)]
    assert roles == [Role.PERIPHERAL, *[Role.CENTRAL] * 2, *[Role.PERIPHERAL] * 2]
