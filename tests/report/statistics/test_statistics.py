"""The intervals and the test for a drop: against exact values, and by simulation."""

import random
from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks import gate_power, interval_coverage
from pytest_memeval.report.gates.compare import comparison_gates
from pytest_memeval.report.statistics.comparison import compare_reports
from pytest_memeval.report.statistics.costs import percentile
from pytest_memeval.report.statistics.intervals import Clusters, student_t
from pytest_memeval.report.statistics.significance import drop_p_value, find_drops
from tests.report.runs import report_of, result

shares = st.one_of(st.sampled_from([0.0, 1.0]), st.floats(0, 1))
samples = st.lists(st.lists(shares, min_size=1, max_size=8), min_size=2, max_size=12)
changes = st.lists(st.integers(-6, 6), max_size=10)


def interval(clusters, probes=None):
    values = [value for cluster in clusters for value in cluster]
    return Clusters([len(cluster) for cluster in clusters], probes or len(values)).interval(values)


def width(*arguments):
    low, high = interval(*arguments)
    return high - low


@pytest.mark.parametrize(
    ("freedom", "exact"),
    [(1, 12.706), (2, 4.303), (3, 3.182), (5, 2.571), (9, 2.262), (30, 2.042), (1000, 1.962)],
)
def test_students_t_matches_its_table(freedom, exact):
    assert student_t(freedom) == pytest.approx(exact, rel=1e-3)


def test_independent_probes_give_wilsons_interval():
    # Newcombe (1998), method 4, for 81 of 263.
    assert interval([[1.0]] * 81 + [[0.0]] * 182) == pytest.approx((0.2535, 0.3682), abs=1e-4)


@given(samples)
def test_an_interval_holds_its_mean_and_always_leaves_doubt(clusters):
    values = [value for cluster in clusters for value in cluster]
    low, high = interval(clusters)
    assert 0 <= low <= sum(values) / len(values) + 1e-12
    assert sum(values) / len(values) - 1e-12 <= high <= 1
    assert high - low > 0.01


@given(samples, st.randoms())
def test_an_interval_ignores_order_and_mirrors_its_values(clusters, chance):
    low, high = interval(clusters)
    shuffled = chance.sample([chance.sample(c, len(c)) for c in clusters], len(clusters))
    assert interval(shuffled) == pytest.approx((low, high))
    assert interval([[1 - v for v in c] for c in clusters]) == pytest.approx((1 - high, 1 - low))


@given(samples, st.integers(2, 6))
def test_asking_the_same_probes_again_is_no_more_evidence(clusters, runs):
    probes = sum(map(len, clusters))
    assert interval([c * runs for c in clusters], probes) == pytest.approx(interval(clusters))


@given(samples)
def test_more_clusters_narrow_an_interval(clusters):
    assert width(clusters * 4) < width(clusters)


def test_probes_that_agree_within_a_cluster_count_for_less():
    assert width([[1.0] * 50, [0.0] * 50] * 5) > 3 * width([[1.0, 0.0] * 25] * 10)


def test_one_cluster_gives_no_interval():
    assert interval([[1.0, 0.0] * 500]) is None


@given(samples, st.randoms())
def test_the_interval_of_a_change_holds_it_and_mirrors(clusters, chance):
    moves = [value * chance.choice([-1, 1]) for cluster in clusters for value in cluster]
    sizes = Clusters([len(cluster) for cluster in clusters], len(moves))
    low, high = sizes.change_interval(moves)
    assert -1 <= low <= sum(moves) / len(moves) <= high <= 1 and low < high
    assert sizes.change_interval([-move for move in moves]) == pytest.approx((-high, -low))


@pytest.mark.parametrize("shape", ["2 x 6", "3 x 4", "8 x 8", "LoCoMo", "lopsided"])
def test_intervals_cover_the_truth_with_few_clusters(shape):
    rng = np.random.default_rng(0)
    for rate, agreement in product((0.5, 0.9), (0.01, 0.3)):
        sizes = interval_coverage.SHAPES[shape]
        assert interval_coverage.coverage(sizes, rate, agreement, 300, rng)[0] >= 0.92


@given(changes, st.sampled_from([1, 0.25, 1 / 3]))
def test_the_p_value_is_that_of_trying_every_sign(steps, unit):
    totals = [sum(signed) for signed in product(*((step, -step) for step in steps))]
    exact = sum(total <= sum(steps) for total in totals) / len(totals)
    assert drop_p_value([step * unit for step in steps]) == pytest.approx(exact)


@given(st.dictionaries(st.sampled_from("abcdefgh"), changes), st.sampled_from([0.05, 0.025]))
def test_the_tests_share_one_allowance_for_false_alarms(axes, level):
    whole, findings = find_drops([c for axis in axes.values() for c in axis], axes, level)
    tested = [f for f in (whole, *findings.values()) if f.status != "underpowered"]
    assert sum(finding.level for finding in tested) <= level * (1 + 1e-12)


@given(st.dictionaries(st.sampled_from("abcdefgh"), st.integers(1, 14)))
def test_underpowered_means_that_no_drop_could_fail(sizes):
    axes = {axis: [-1.0] * size for axis, size in sizes.items()}
    whole, findings = find_drops([-1.0] * sum(sizes.values()), axes, 0.05)
    for finding in (whole, *findings.values()):
        assert finding.status == ("failed" if finding.p_value <= finding.level else "underpowered")


@pytest.mark.parametrize("noise", gate_power.NOISES.values(), ids=gate_power.NOISES)
def test_an_unchanged_noisy_engine_trips_the_gate_in_at_most_5_percent(noise):
    shape = gate_power.Shape([[axis] * 4 for axis in "abcd" for _ in range(12)])
    assert gate_power.trip_rate(shape, noise, 400) <= 0.05
    assert gate_power.trip_rate(shape, noise, 50, loss=0.4) >= 0.8


@pytest.mark.slow
def test_the_same_through_whole_reports_with_noise_that_a_case_shares():
    chance = random.Random(0)

    def noisy(rate):
        probes = []
        for axis, case in product(("correction", "temporal", "decay"), range(10)):
            luck = rate + chance.choice([-0.3, 0.3])
            outcomes = ["P" if chance.random() < luck else chance.choice("FFU") for _ in range(4)]
            probes += [
                result(o, f"{axis}{case}", f"p{n}", axis=axis) for n, o in enumerate(outcomes)
            ]
        return report_of(probes)

    def trip_rate(before, after):
        gates = [
            comparison_gates(compare_reports(a, b)) for a, b in zip(before, after, strict=True)
        ]
        return sum(any(gate.status == "failed" for gate in one) for one in gates) / len(gates)

    same = [noisy(0.7) for _ in range(501)]
    assert trip_rate(same[:-1], same[1:]) <= 0.05
    assert trip_rate(same[:50], [noisy(0.3) for _ in range(50)]) >= 0.8


@given(st.lists(st.floats(0, 100), min_size=1), st.sampled_from([50, 95, 99]))
def test_a_percentile_is_the_least_time_that_so_many_calls_stay_within(times, percent):
    within = [t for t in times if 100 * sum(other <= t for other in times) >= percent * len(times)]
    assert percentile(sorted(times), percent) == min(within)
