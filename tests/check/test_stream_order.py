"""The checker's clocks and histories agree with a model that compares every two steps."""

from pathlib import Path

import pytest


@pytest.fixture(scope="module")
def queues(build):
    return build("-O1", Path(__file__).with_name("random_queues.cpp"))


def test_ordered_steps_give_no_finding(check, queues):
    assert check(queues, status=0).findings == []


@pytest.mark.parametrize("seed", range(16))
def test_the_one_race_is_found(check, queues, seed):
    assert [(each["kind"], each["count"]) for each in check(queues, seed).findings] == [("stream-race", 1)]
