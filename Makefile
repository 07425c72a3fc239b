# Every target sets up what it needs, inside this folder.
PYTHON ?= python3
VENV ?= .venv
export PATH := $(abspath $(VENV))/bin:$(PATH)
# The tests start hundreds of processes, and each would compile all that it imports.
unexport PYTHONDONTWRITEBYTECODE
# The environments that tests with the mark `engine` need.
ENGINES = shisad memrank mem0 hotmemory langgraph adk mcp rag openai1 openai2

.PHONY: demo test lint test-slow engines test-engines test-all test-heavy results real-modes speed reading faults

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

engines: $(VENV)/ready
	tests/environments/install $(ENGINES)

test-engines: engines
	pytest -n auto --dist=loadscope -m "engine and not heavy"

# One worker more than there are cores, since many tests wait for a process or a time limit.
test-all: export OMP_NUM_THREADS = 1
test-all: engines
	pytest -n $$(($$(getconf _NPROCESSORS_ONLN) + 1)) --dist=worksteal -m "not heavy" --durations=15

test-heavy: $(VENV)/ready
	tests/environments/install hindsight everos memos a_mem memoryos llama
	tests/environments/install autogen prme minilm mcp_memory_service
	pytest -m heavy

results: $(VENV)/ready
	tests/environments/install minilm mem0 hotmemory langgraph memos hindsight shisad
	tests/environments/install adk autogen prme mcp mcp_memory_service
	python -m benchmarks.results

real-modes: $(VENV)/ready
	tests/environments/install ollama minilm memos mem0
	python -m benchmarks.real_modes

reading: $(VENV)/ready
	python -m benchmarks.reading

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
