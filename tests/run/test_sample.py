from collections import Counter

from hypothesis import given
from hypothesis import strategies as st

from pytest_memeval.cases.case import ProbeRef
from pytest_memeval.cases.suite import CaseRef, Suite
from pytest_memeval.run.sample import stratified_sample


def suite_of(sizes):
    cases = [
        CaseRef(
            id=f"t{kind}",
            hash="",
            cluster="",
            probes=tuple(ProbeRef(id=f"q{n}", tags={"type": str(kind)}) for n in range(size)),
            load=None,
        )
        for kind, size in enumerate(sizes)
    ]
    fixed = {"name": "s", "kind": "benchmark", "tier": "full", "version": "1", "hash": ""}
    return Suite(**fixed, cases=cases, top_k=10, budget=None, stratum="type")


def per_type(ids):
    return Counter(probe_id.split("::")[1] for probe_id in ids)


def test_each_type_gets_its_share():
    chosen = stratified_sample(suite_of([282, 321, 96, 841]), 100, seed=0)
    assert per_type(chosen) == {"t0": 18, "t1": 21, "t2": 6, "t3": 55}


def test_the_seed_decides():
    suite = suite_of([50, 50])
    assert stratified_sample(suite, 10, 1) == stratified_sample(suite, 10, 1)
    assert stratified_sample(suite, 10, 1) != stratified_sample(suite, 10, 2)


@given(st.lists(st.integers(1, 40), min_size=1, max_size=6), st.integers(1, 250), st.integers(0, 9))
def test_the_size_is_exact_and_no_type_is_left_out(sizes, size, seed):
    chosen = stratified_sample(suite_of(sizes), size, seed)
    assert len(set(chosen)) == min(size, sum(sizes))
    assert len(per_type(chosen)) == len(sizes) or size < len(sizes)
