import pytest

from pytest_memeval import InputError
from pytest_memeval.redact import redact
from pytest_memeval.settings.load import assign, load_settings


@pytest.fixture
def settings_of(tmp_path):
    def load(text, options=None, name="memeval.toml", encoding="utf-8", engines=()):
        (tmp_path / name).write_bytes(text.encode(encoding))
        return load_settings(tmp_path, options, engines)

    return load


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_ordinary_variations_are_read_alike(settings_of, encoding):
    settings = settings_of(
        'Top-K = 7\r\nsplit = "Held-Out"\r\nsuite = "a, b"\r\n', encoding=encoding
    )
    assert (settings.top_k, settings.split, settings.suite) == (7, "held_out", ["a", "b"])


def test_pyproject_holds_settings_and_options_win(settings_of):
    text = "[tool.memeval]\nseed = 3\nruns = 2\n[tool.memeval.fail_under]\ndecay = 0.5"
    settings = settings_of(text, {"seed": "4", "fail_under": {"temporal": "1"}}, "pyproject.toml")
    assert (settings.seed, settings.runs) == (4, 2)
    assert settings.fail_under == {"decay": 0.5, "temporal": 1}


def test_paths_start_at_the_settings_file(settings_of, tmp_path):
    settings = settings_of('report = "out/r.json"\ndata = "locomo=d/l.json"')
    assert settings.report == tmp_path / "out/r.json"
    assert settings.data == [f"locomo={tmp_path / 'd/l.json'}"]


def test_variables_are_expanded_and_keys_become_secrets(settings_of, monkeypatch):
    monkeypatch.setenv("PASS_PHRASE", "open-sesame-123")
    text = 'seed = "${NO_SEED:-9}"\n[engines.http]\napi_key = "${PASS_PHRASE}"\nnote = "$${KEPT}"'
    settings = settings_of(text, engines=["http"])
    assert settings.seed == 9
    assert settings.engines["http"] == {"api_key": "open-sesame-123", "note": "${KEPT}"}
    assert redact("it is open-sesame-123") == "it is ${PASS_PHRASE}"


def test_an_unset_variable_matters_only_where_it_is_used(settings_of):
    text = '[engines.memobase]\napi_key = "${NOT_SET_ANYWHERE}"'
    assert settings_of(text).seed == 0
    with pytest.raises(InputError, match=r"engines\.memobase\.api_key uses \$\{NOT_SET_ANYWHERE\}"):
        settings_of(text, engines=["memobase"])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("topk = 3", "unknown key 'topk'. Did you mean 'top_k'?"),
        ('[answer]\nmode = "harness"\nmodle = 1', "unknown key 'answer.modle'. Did you mean"),
        ("runs = 0", "runs: Input should be greater than or equal to 1"),
        ("seed = true", "seed: must be a number"),
        ("seed = 1\nseed = 2", "line 2"),
        ("top_k = 1\ntop-k = 2", "top_k is set twice"),
        ('sut = "bm25"', "--memeval-sut"),
        ("a = " + "[" * 30 + "]" * 30, "more than 20 levels"),
        ("a = " + "[" * 5000 + "]" * 5000, "more than 20 levels"),
        ("#" * 1_000_001, "larger than the limit"),
    ],
    ids=lambda value: value[:16],
)
def test_a_mistake_names_the_file_and_the_place(settings_of, text, message):
    with pytest.raises(InputError, match=r"memeval\.toml") as raised:
        settings_of(text)
    assert message in str(raised.value)


def test_two_places_for_settings_are_refused(settings_of):
    settings_of("[tool.memeval]\nseed = 1", name="pyproject.toml")
    with pytest.raises(InputError, match="Keep one of them"):
        settings_of("seed = 2")


def test_a_models_name_may_have_dots():
    values = {}
    assign(values, "models.prices.qwen2.5.input=1")
    assert values == {"models": {"prices": {"qwen2.5": {"input": 1}}}}
