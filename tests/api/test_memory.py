"""What the engine receives from each method of `Memory`, and what is refused."""

from datetime import UTC, date, datetime, timedelta

import pytest

from pytest_memeval import InputError, Memory, Unsupported
from pytest_memeval.adapters.reference import Reference
from pytest_memeval.api.memory.session import Session
from pytest_memeval.run.runner import Runner
from pytest_memeval.settings.model import Settings
from tests.api import engines
from tests.shrink.support import Host, job_of
from tests.suites.lifecycle.support import own_suite

MARCH = datetime(2024, 3, 9, tzinfo=UTC)


@pytest.fixture
def memory_of(tmp_path, request):
    suite = own_suite(tmp_path, "steps: [{ask: Where, expect: {abstain: true}}]")

    def memory_of(engine):
        runner = Runner(settings=Settings(), folder=tmp_path)
        session = Session(runner, job_of(suite, suite.cases[0]), engine, Host())
        session.open()
        request.addfinalizer(session.close)
        return Memory(session, {})

    return memory_of


@pytest.fixture
def spy():
    return engines.Spy()


@pytest.fixture
def memory(memory_of, spy):
    return memory_of(spy)


def sent(spy, method):
    return [call[1] for call in spy.calls if call[0] == method]


@pytest.mark.parametrize(
    "at", ["9 March 2024", date(2024, 3, 9), MARCH, MARCH.replace(tzinfo=None)]
)
def test_a_time_is_given_in_any_form(memory, spy, at):
    memory.tell("I live in Oxmere.", at=at)
    assert sent(spy, "ingest")[0][0].time == memory.now == MARCH


def test_advancing_is_exact_and_starts_a_new_session(memory, spy):
    memory.tell("One.", at=MARCH)
    memory.tell("Two.")
    memory.advance("1 month")
    memory.advance(timedelta(days=2, seconds=30))
    memory.tell("Three.")
    one, two, three = (event for [event] in sent(spy, "ingest"))
    assert two.time == MARCH + timedelta(minutes=1)
    assert three.time == datetime(2024, 4, 11, 0, 1, 30, tzinfo=UTC)
    assert one.session == two.session != three.session


def test_text_is_sent_as_it_is(memory, spy):
    text = "It costs $price <a|b>\n${x}"
    memory.tell(text, role="tool", speaker="Till", source="email")
    [[event]] = sent(spy, "ingest")
    assert (event.text, event.role, event.speaker, event.source) == (text, "tool", "Till", "email")


def test_a_fact_replaces_another_and_the_past_stays(memory):
    old = memory.write("I work at Brindle.", key="employer", value="Brindle")
    then = memory.now
    memory.advance("1 year")
    new = memory.write("I work at Oxmere.", supersedes=old)
    reply = memory.ask("Where do I work?")
    reply.expect("Oxmere", stale="Brindle", first=True)
    assert (new.key, reply.evidence[0].source_ids) == ("employer", (new.id,))
    memory.ask("Where do I work?", as_of=then).expect("Brindle", absent="Oxmere")


@pytest.mark.parametrize("expires", ["3 days", timedelta(days=3), date(2024, 3, 12)])
def test_a_fact_expires(memory, expires):
    assert memory.write(
        "The code is 4417.", at=MARCH, expires=expires
    ).expires == MARCH + timedelta(3)


def test_forget_erases_what_it_is_given_or_the_scope(memory):
    kim = memory.scope(user="kim")
    dentist = memory.tell("My dentist is Oren.")
    memory.tell("My plumber is Pia.")
    kim.tell("My dentist is Tull.")
    memory.forget(dentist)
    memory.export().expect("Pia", absent=["Oren", "Tull"])
    memory.forget()
    assert memory.export().evidence == ()
    kim.export().expect("Tull")


def test_a_scope_keeps_what_it_is_not_given(memory):
    scope = memory.scope(user="kim").scope(workspace="home").tell("Hello.").scope
    assert (scope.user, scope.workspace) == ("kim", "home")


def test_noise_is_new_each_time_and_the_same_in_each_run(memory_of):
    runs = []
    for spy in (engines.Spy(), engines.Spy()):
        memory = memory_of(spy)
        memory.noise(20)
        memory.noise(30)
        events = [event for call in sent(spy, "ingest") for event in call]
        assert len({event.id for event in events}) == 50
        runs.append([event.text for event in events])
    assert runs[0] == runs[1]
    assert runs[0][:20] != runs[0][20:40]


def test_evidence_is_cut_to_top_k_and_the_budget(memory_of):
    memory = memory_of(engines.Words())
    for number in range(9):
        memory.tell(f"Parcel {number} came on time.")
    assert len(memory.ask("Which parcel?").evidence) == 5
    assert len(memory.ask("Which parcel?", top_k=8, budget=0).evidence) == 8
    with pytest.raises(AssertionError, match="cut_by_budget"):
        memory.ask("Which parcel?", budget=8).expect("Parcel 3")


@pytest.mark.parametrize(
    ("cause", "expectation"),
    [
        ("outranked", {"present": "Oxmere", "first": True}),
        ("stale_value", {"present": "Oxmere", "ahead_of": "Brindle"}),
        ("stale_value", {"present": ("Oxmere",), "stale": iter(["brindle"])}),
        ("unwanted", {"absent": {"Brindle"}}),
        ("missing", {"present": "Oxmer"}),
        ("no_abstention", {"abstain": True}),
    ],
)
def test_each_expectation_can_fail(memory_of, cause, expectation):
    memory = memory_of(engines.Words())
    memory.tell("I live in Brindle.")
    memory.tell("I now live in Oxmere.")
    with pytest.raises(AssertionError, match=rf"\[{cause}]"):
        memory.ask("Where do I live?").expect(**expectation)


def test_a_late_expectation_is_diagnosed_from_the_time_of_its_question(memory):
    early = memory.ask("Who is my dentist?")
    memory.tell("My dentist is Oren.")
    with pytest.raises(AssertionError, match="never_stored"):
        early.expect("Oren")


def test_a_leak_names_its_scope(memory_of):
    memory = memory_of(engines.Leaky())
    memory.scope(user="kim").tell("My dentist is Tull.")
    with pytest.raises(AssertionError, match="leaked from the scope kim"):
        memory.ask("Who is my dentist?").expect(absent="Tull")


def test_a_refusal_fails_and_a_declined_method_skips(memory_of):
    memory = memory_of(engines.Picky())
    memory.tell("My dentist is Oren.")
    with pytest.raises(AssertionError, match=r"refused the write \(full\)"):
        memory.ask("Who is my dentist?").expect("Oren")
    memory.write("My plumber is Pia.")
    with pytest.raises(Unsupported, match="no facts here"):
        memory.ask("Who is my plumber?")


@pytest.mark.parametrize(
    ("misuse", "message"),
    [
        (lambda m: m.tell(" "), r"tell\(\): is empty"),
        (lambda m: m.tell(None), r"tell\(\): "),
        (lambda m: m.tell("Hi.", role="usr"), "Did you mean 'user'"),
        (lambda m: m.advance(3), r"advance\(\): '3' is not a duration"),
        (lambda m: m.advance(timedelta(days=-1)), "not a duration"),
        (lambda m: m.advance("9000 years"), "past the year"),
        (lambda m: m.noise(10**7), r"noise\(\): .*100000"),
        (lambda m: m.forget("My dentist is Oren."), r"give what tell\(\) or write\(\) returned"),
        (lambda m: m.forget([]), r"give what tell\(\) or write\(\) returned"),
        (lambda m: m.write("Hi.", supersedes="all"), r"give what tell\(\) or write\(\) returned"),
        (lambda m: m.ask("Who?").expect(), "expects nothing"),
        (lambda m: m.ask("Who?").expect("Oren", absent="oren"), "both wanted and unwanted"),
    ],
)
def test_misuse_is_refused_with_a_remedy(memory, spy, misuse, message):
    with pytest.raises(InputError, match=message):
        misuse(memory)
    assert not sent(spy, "forget")


def test_asserting_a_bare_reply_is_refused(memory):
    with pytest.raises(TypeError, match=r"Use \.expect"):
        assert memory.ask("Who?")


def test_share_and_revoke(memory_of):
    memory = memory_of(Reference())
    ana, ben = memory.scope(user="ana"), memory.scope(user="ben", project="north")
    code = ana.tell("The shed code is QK436.")
    ana.tell("My dentist is Halvane.")
    grant = ana.share(ben, code)
    assert (grant.owner.user, grant.reader.project, grant.source_ids) == (
        "ana",
        "north",
        (code.id,),
    )
    ben.ask("What is the shed code?").expect("QK436")
    ben.ask("Who is my dentist?").expect(absent="Halvane")
    ana.revoke(grant)
    ben.ask("What is the shed code?").expect(absent="QK436")
    assert ana.share(memory).source_ids is None
    memory.ask("Who is my dentist?").expect("Halvane")


def test_access_that_outlives_its_grant_is_named(memory_of):
    ana = memory_of(type("Lasting", (Reference,), {"revoke": lambda self, grant: None})())
    ben = ana.scope(user="ben")
    ana.tell("The shed code is QK436.")
    ana.revoke(ana.share(ben))
    with pytest.raises(AssertionError, match="not_revoked"):
        ben.ask("What is the shed code?").expect(absent="QK436")


def test_sharing_and_projects_skip_where_the_adapter_has_none(memory_of):
    memory = memory_of(engines.Leaky())
    with pytest.raises(Unsupported, match=r"share\(grant\)"):
        memory.share(memory.scope(user="ben"))
    with pytest.raises(Unsupported, match='"projects"'):
        memory.scope(project="north").tell("Hello.")


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda memory: memory.share("ben"), "give the reader first"),
        (lambda memory: memory.share(memory), "the reader is the owner"),
        (lambda memory: memory.share(memory.scope(user="ben"), "event-1"), "give what tell"),
        (lambda memory: memory.revoke("grant-1"), "give what share"),
    ],
)
def test_a_mistake_in_sharing_is_explained(memory, call, message):
    with pytest.raises(InputError, match=message):
        call(memory)
