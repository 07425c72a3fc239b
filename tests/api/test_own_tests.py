"""Users' Python tests, in real pytest runs."""

import pytest

MOVING = """
    import pytest

    @pytest.mark.correction
    def test_moving(memeval):
        memeval.tell("I live in Brindle.", at="5 January 2024")
        memeval.advance("3 months")
        memeval.tell("I now live in Oxmere.")
        memeval.ask("Where do I live?").expect("Oxmere", stale="Brindle")
"""
MOVING_ID = "tests::test_it.py::test_moving"


def run(project, source, *options, sut="words", **how):
    project.write("test_it.py", source)
    return project.run("test_it.py", f"--memeval-sut={sut}", *options, **how)


def test_without_an_engine_it_skips_and_says_why(project):
    project.write("test_it.py", MOVING)
    result = project.run("-rs")
    result.assert_outcomes(skipped=1)
    result.stdout.fnmatch_lines(["SKIPPED*test_it.py*add --memeval-sut=NAME"])


def test_a_failure_shows_the_users_line_and_a_diagnosis(project):
    result = run(project, MOVING)
    result.assert_outcomes(failed=1)
    result.stdout.fnmatch_lines(
        [
            '>*memeval.ask("Where do I live?")*',
            'E*The old value "Brindle" is served as current (rank 1). [[]stale_value]',
            "E*Told*2024-01-05 00:00 user: I live in Brindle.",
            "E*2024-04-05 00:00 user: I now live in Oxmere.",
            "E*Rerun*pytest test_it.py::test_moving --memeval-sut=words",
        ]
    )
    result.stdout.no_fnmatch_line("*pytest_memeval/*")
    [probe] = project.report["probes"]
    assert (probe["id"], probe["axis"], probe["track"]) == (MOVING_ID, "correction", "agentic")
    assert (probe["suite"], probe["cause"]) == ("tests", "stale_value")


def test_it_counts_toward_its_axis_beside_the_suite(project):
    project.write("test_it.py", MOVING)
    options = ("--memeval-sut=newest", "--memeval-suite=lifecycle:smoke", "-m", "correction")
    project.run(*options)
    [axis] = project.report["axes"]
    of_suite = [p["outcome"] for p in project.report["probes"] if p["suite"] == "lifecycle"]
    assert axis["suites"] == ["lifecycle", "tests"]
    assert axis["counts"]["passed"] == of_suite.count("passed") + 1


def test_a_baseline_excuses_a_failure_until_the_test_is_edited(project):
    assert run(project, MOVING, "-m", "memeval", "--snapshot-update").ret == 0
    assert MOVING_ID in (project.path / "memeval-baselines/words.ambr").read_text()
    again = run(project, MOVING.replace("import pytest", "import pytest  # moved\n"))
    again.assert_outcomes(xfailed=1)
    assert again.ret == 0
    run(project, MOVING.replace("3 months", "14 months")).assert_outcomes(failed=1)


def test_a_baseline_catches_a_regression(project):
    engine = """
        import pytest, tests.api.engines

        @pytest.fixture
        def mine(): return tests.api.engines.{}()
    """
    project.write("conftest.py", engine.format("Newest"))
    run(project, MOVING, "--snapshot-update", sut="mine").assert_outcomes(passed=1)
    project.write("conftest.py", engine.format("Words"))
    assert run(project, MOVING, sut="mine").ret == 1
    assert project.report["gates"][0]["probes"] == {"regressed": [MOVING_ID]}


PARAMETRIZED = """
    import pytest

    @pytest.mark.parametrize("town", ["Oxmere", "Köln [west]"])
    def test_town(memeval, town):
        memeval.tell("I live in Brindle.")
        memeval.tell(f"I now live in {town}.")
        memeval.ask("Where do I live?").expect(town, first=True)
"""


@pytest.mark.parametrize("workers", [(), ("-n", "2")])
def test_each_engine_and_run_has_its_turn_under_the_same_id(project, workers):
    options = ("--memeval-sut=newest", "--memeval-runs=2", *workers)
    result = run(project, PARAMETRIZED, *options, apart=bool(workers))
    result.assert_outcomes(passed=4, failed=4)
    result.stdout.fnmatch_lines(["FAILED test_it.py::test_town[[]Oxmere-words-run2]*"])
    probes = project.report["probes"]
    assert {(p["engine"], p["run"], p["outcome"]) for p in probes} == {
        (engine, number, outcome)
        for engine, outcome in [("words", "failed"), ("newest", "passed")]
        for number in (1, 2)
    }
    assert set(project.outcomes()) == {"test_town[Oxmere]", r"test_town[K\xf6ln [west]]"}
    assert {p["cluster"] for p in probes} == {"test_it.py::test_town"}


def test_a_control_plays_too_and_never_fails_the_run(project):
    result = run(project, MOVING, "--memeval-against=words,broken", "-v", sut="newest")
    result.assert_outcomes(passed=1, xfailed=2)
    result.stdout.fnmatch_lines(["*::test_moving PASSED*", "*::test_moving[[]words] XFAIL*"])
    assert result.ret == 0
    assert {(p["id"], p["arm"], p["outcome"]) for p in project.report["probes"]} == {
        (MOVING_ID, "sut", "passed"),
        (MOVING_ID, "words", "failed"),
        (MOVING_ID, "broken", "errored"),
    }


def test_every_way_to_end_has_its_outcome(project):
    source = """
        import pytest

        @pytest.fixture
        def bad_setup(): raise OSError("no disk")

        @pytest.fixture
        def bad_teardown():
            yield
            raise OSError("no disk")

        def test_assert(memeval): assert memeval.ask("Anything?").evidence
        def test_fail(memeval): pytest.fail("no")
        def test_bug(memeval): {}["key"]
        def test_misuse(memeval): memeval.advance("soon")
        def test_setup(bad_setup, memeval): pass
        def test_teardown(memeval, bad_teardown): pass
        def test_skip(memeval): pytest.skip("later")
        @pytest.mark.skip
        def test_marked_skip(memeval): pass
        def test_caught(memeval):
            with pytest.raises(AssertionError):
                memeval.ask("Anything?").expect("Oxmere")
        def test_by_name(request): request.getfixturevalue("memeval")
        def test_unrelated(): pass
    """
    run(project, source).assert_outcomes(passed=4, failed=4, errors=2, skipped=2)
    assert project.outcomes() == {
        **dict.fromkeys(["test_assert", "test_fail"], "failed"),
        **dict.fromkeys(["test_bug", "test_misuse", "test_setup", "test_teardown"], "errored"),
        **dict.fromkeys(["test_skip", "test_marked_skip"], "unsupported"),
        **dict.fromkeys(["test_caught", "test_by_name"], "passed"),
    }


def test_an_xfail_counts_as_failed_and_leaves_the_run_green(project):
    result = run(project, MOVING.replace("mark.correction", "mark.xfail"))
    result.assert_outcomes(xfailed=1)
    assert (result.ret, project.outcomes()) == (0, {"test_moving": "failed"})


def test_an_xfail_that_is_broken_or_not_run_says_nothing_of_the_engine(project):
    source = """
        import pytest

        @pytest.mark.xfail
        def test_typo(memeval): memeval.tel("Hello")
        @pytest.mark.xfail(run=False)
        def test_unrun(memeval): pass
    """
    run(project, source).stdout.fnmatch_lines(["Errored: The test raised AttributeError*"])
    assert project.outcomes() == {"test_typo": "errored", "test_unrun": "unsupported"}


def test_own_tests_alone_are_gated(project):
    passing = ("--memeval-report=before.json", "--snapshot-update")
    assert run(project, MOVING, *passing, sut="newest").ret == 0
    assert run(project, MOVING, "--memeval-compare=before.json", sut="newest").ret == 0
    other = run(project, MOVING, "--memeval-seed=7", sut="newest")
    assert other.ret == 1
    assert "other settings for tests: seed" in " ".join(other.stdout.str().split())


def test_an_engines_error_cannot_be_hidden(project):
    source = """
        import contextlib, pytest

        def test_plain(memeval): memeval.ask("Anything?")
        @pytest.mark.xfail
        def test_marked(memeval): memeval.ask("Anything?")
        def test_caught(memeval):
            with contextlib.suppress(Exception):
                memeval.ask("Anything?")
    """
    result = run(project, source, sut="broken")
    result.assert_outcomes(failed=3)
    result.stdout.fnmatch_lines(["*query() raised RuntimeError: the index is gone"])
    result.stdout.no_fnmatch_line("*pytest_memeval/*")
    assert set(project.outcomes().values()) == {"errored"}


def test_what_the_engine_cannot_do_is_skipped_with_the_remedy(project):
    source = """
        import pytest

        def test_write(memeval): memeval.write("I live in Oxmere.")
        def test_past(memeval): assert memeval.ask("Where?", as_of="2020-01-01").evidence
        def test_scopes(memeval):
            memeval.scope(user="kim").tell("I live in Oxmere.")
            assert not memeval.ask("Where do I live?").evidence
        @pytest.mark.consolidation
        def test_needs_maintenance(memeval): memeval.consolidate()
        def test_goes_without_maintenance(memeval): memeval.consolidate()
    """
    result = run(project, source, "-rs")
    result.assert_outcomes(skipped=4, passed=1)
    for remedy in ("write(fact)", '"as_of"', '"scopes"', "consolidate(request)"):
        result.stdout.fnmatch_lines(
            [f"SKIPPED*test_it.py:*unsupported: the adapter needs*{remedy}*"]
        )


def test_a_check_that_nothing_could_fail_is_pointed_out(project):
    source = """
        def test_misspelt(memeval):
            memeval.tell("I live in Oxmere. My friend likes Brindle.")
            memeval.ask("Where do I live?").expect("Oxmere", absent="Brindel")

        def test_no_control(memeval):
            memeval.tell("I live in Oxmere.")
            memeval.ask("Which car?").expect(absent="Oxmere")

        def test_sound(memeval):
            memeval.tell("I live in Oxmere.")
            memeval.ask("Which car?").expect(absent="Oxmere")
            memeval.ask("Where do I live?").expect("Oxmere")
    """
    result = run(project, source)
    result.assert_outcomes(passed=3, warnings=2)
    result.stdout.fnmatch_lines(['*test_it.py:1*"Brindel" was never told*'])
    result.stdout.fnmatch_lines(["*test_it.py:5*An empty memory would pass*"])
    assert {"never_told", "no_control"} <= {w["code"] for w in project.report["warnings"]}


def test_a_rerun_counts_once_with_its_first_result(project):
    source = """
        tries = []
        def test_it(memeval):
            tries.append(memeval.tell("I live in Oxmere."))
            assert len(memeval.ask("Where do I live?").evidence) == 1
            assert len(tries) == 2
    """
    assert run(project, source, "--reruns=1").ret == 0
    (probe,) = project.report["probes"]
    assert (probe["outcome"], probe["replays"]) == ("failed", ["passed"])


def test_answers_are_judged_when_the_run_asks_for_them(project):
    project.write(
        "conftest.py",
        """
        import pytest
        from tests.api.engines import Newest

        class Muddled(Newest):
            def answer(self, query): return "In Paris."

        @pytest.fixture
        def muddled(): return Muddled()
        """,
    )
    options = ("--memeval-set=answer.mode=sut", "--memeval-set=judge.mode=local")
    run(project, MOVING, *options, sut="muddled").assert_outcomes(failed=1)
    assert project.report["probes"][0]["cause"] == "answered_wrongly"


@pytest.mark.slow
def test_a_worker_that_dies_leaves_an_errored_probe(project):
    source = "import os\ndef test_dies(memeval): os._exit(1)\ndef test_lives(memeval): pass"
    run(project, source, "-n", "1", apart=True).assert_outcomes(failed=1, passed=1)
    assert project.outcomes() == {"test_dies": "errored", "test_lives": "passed"}


def test_a_wrong_argument_points_at_the_users_line(project):
    result = run(project, 'def test_it(memeval): memeval.tell("Hi.", at="3/4/2024")')
    result.stdout.fnmatch_lines(
        [">*memeval.tell(*", "E*tell(): at: the date '3/4/2024' is ambiguous*"]
    )
    result.stdout.no_fnmatch_line("*pytest_memeval/*")


def test_an_async_test_keeps_an_async_adapter_on_one_loop(project):
    project.write(
        "conftest.py",
        """
        import asyncio, pytest

        class Async:
            async def reset(self): self.loop = asyncio.get_running_loop()
            async def ingest(self, events): pass
            async def query(self, query): return [str(self.loop is asyncio.get_running_loop())]

        @pytest.fixture
        def mine(): return Async()
        """,
    )
    source = """
        import asyncio

        def test_it(memeval):
            async def body(): memeval.ask("The same loop?").expect("True")
            asyncio.run(body())
    """
    run(project, source, sut="mine").assert_outcomes(passed=1)
