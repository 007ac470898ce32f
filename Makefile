PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin

.PHONY: demo test lint build

demo: build
	$(BIN)/minfsm infer examples/login.csv -o login.svg

test: build
	$(BIN)/pytest -q -n auto

lint: $(VENV)/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy --strict src
	$(BIN)/lint-imports

# A stale compiled module would shadow its source, so every target rebuilds first.
build: $(VENV)/installed
	MINFSM_COMPILE=1 $(BIN)/python setup.py -q build_ext --inplace

$(VENV)/installed: pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(BIN)/pip install -q -e ".[dev]"
	touch $@
