# Every target sets up what it needs, inside this folder.
PYTHON ?= python3
VENV ?= .venv
export PATH := $(abspath $(VENV))/bin:$(PATH)
# The tests start hundreds of processes, and each would compile all that it imports.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test lint test-slow test-engines test-heavy results speed faults

demo: $(VENV)/ready
	pytest memeval --memeval-sut=reference --memeval-against=bm25,none

test: $(VENV)/ready
	pytest -n auto

lint: $(VENV)/ready
	ruff check .
	ruff format --check .
	mypy
	lint-imports

test-slow: $(VENV)/ready
	pytest -n auto -m "slow and not engine and not heavy"

test-engines: $(VENV)/ready
	tests/environments/install shisad memrank mem0 hotmemory langgraph rag openai1 openai2
	pytest -m "engine and not heavy"

test-heavy: $(VENV)/ready
	tests/environments/install hindsight everos memos a_mem memoryos llama
	pytest -m heavy

results: $(VENV)/ready
	tests/environments/install minilm mem0 hotmemory langgraph memos hindsight shisad
	python -m benchmarks.results

speed: $(VENV)/ready
	tests/environments/install wheel memrank
	python -m benchmarks.speed

faults: $(VENV)/ready
	python -m tests.suites.lifecycle.mutants.table

$(VENV)/ready: pyproject.toml
	test -x $(VENV)/bin/python || $(PYTHON) -m venv $(VENV)
	$(VENV)/bin/python -m pip install --quiet "uv>=0.7"
	$(VENV)/bin/uv pip install --quiet --python $(VENV)/bin/python --editable . --group dev
	touch $@
