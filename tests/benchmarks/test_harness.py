"""The benchmarks' harness believes no answer that it has not checked."""

import sys
from importlib import import_module
from pathlib import Path

import pytest

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the harness needs Linux")
THIRD = "0." + "3" * 40


@pytest.fixture
def load(monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parent)
    return import_module


def saying(*answer):
    return lambda clock: clock(lambda: list(answer))


def third(harness, ours, **peers):
    return harness.Task("a kind", "a third", harness.FIRST, lambda: [THIRD], ours, peers, digits=30)


@pytest.mark.parametrize(
    ("answer", "status"),
    [([THIRD[:32]], 0), ([THIRD[:28]], 1), (["nan"], 1), (["inf"], 1), ([], 1), ([THIRD, THIRD], 1)],
)
def test_a_wrong_answer_of_ours_fails_the_run(load, answer, status):
    assert load("run").run([third(load("harness"), saying(*answer))], []) == status


def test_one_wrong_run_among_several_is_wrong(load):
    harness = load("harness")
    assert harness.measure(third(harness, [saying(THIRD), saying(0.3)]), [])["symign"].status == "wrong"


def test_only_a_right_peer_gives_a_ratio(load):
    harness, report = load("harness"), load("report")

    def giving_up(_):
        raise harness.Unsolved

    peers = {"wrong": saying(0.3), "stuck": giving_up, "absent": saying(THIRD)}
    results = harness.measure(third(harness, saying(THIRD), **peers), ["wrong", "stuck"])
    statuses = {name: result.status for name, result in results.items()}
    assert statuses == {"symign": "right", "wrong": "wrong", "stuck": "unsolved"}
    assert report.lead(results) is None


def test_a_peer_gets_the_precision_that_it_needs(load):
    harness = load("harness")
    task = third(harness, saying(THIRD), peer=harness.Rising([saying(0.3), saying(THIRD)]))
    assert load("report").fastest(harness.measure(task, ["peer"])) == "peer"


def test_a_verdict_is_not_a_number(load):
    agree = load("harness").agree
    assert agree([True, False], [True, False], 10)
    assert not agree(False, True, 10)
    assert not agree(1, True, 10)
