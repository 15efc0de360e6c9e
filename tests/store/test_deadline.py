import re
import signal
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from decisis.store.deadline import TooSlow, left, within, within_spare


def forever():
    while True:
        try:
            sum(range(100))
        except Exception:  # noqa: BLE001 - what a limit has to get past
            continue


@pytest.fixture(params=["main thread", "other thread"])
def run(request):
    with ThreadPoolExecutor(1) as pool:
        yield (lambda work: work()) if request.param == "main thread" else lambda work: pool.submit(work).result(60)


def test_work_ends_at_its_limit_and_what_follows_is_left_alone(run):
    def work():
        with pytest.raises(TooSlow):
            within(0.03, forever)
        time.sleep(0.1)
        return within(60, lambda: "done")

    assert run(work) == "done"


def test_the_limit_that_ran_out_is_the_one_that_raises(run):
    def inner(seconds):
        try:
            within(seconds, forever)
        except TooSlow:
            return "inner"

    assert run(lambda: within(60, lambda: inner(0.03))) == "inner"
    with pytest.raises(TooSlow):
        run(lambda: within(0.03, lambda: inner(60)))


def test_spare_time_is_less_than_the_callers_and_unlimited_without_one():
    assert within(60, lambda: within_spare(lambda: left(0))) < 59.9
    assert within_spare(lambda: left(-1)) == -1


@pytest.mark.skipif(sys.platform == "win32", reason="needs signals")
def test_backtracking_is_stopped_and_the_signal_is_handed_back():
    handler = signal.getsignal(signal.SIGALRM)
    with pytest.raises(TooSlow):
        within(0.03, lambda: re.match("(a+)+b", "a" * 80))
    assert (signal.getsignal(signal.SIGALRM), signal.getitimer(signal.ITIMER_REAL)) == (handler, (0, 0))


@pytest.mark.skipif(sys.platform == "win32", reason="needs signals")
def test_a_tick_that_has_not_arrived_yet_does_not_outlive_the_limit():
    def work():
        signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGALRM])
        signal.raise_signal(signal.SIGALRM)

    try:
        within(60, work)
        assert signal.SIGALRM not in signal.sigpending()
    finally:
        handler = signal.signal(signal.SIGALRM, signal.SIG_IGN)
        signal.pthread_sigmask(signal.SIG_UNBLOCK, [signal.SIGALRM])
        signal.signal(signal.SIGALRM, handler)
