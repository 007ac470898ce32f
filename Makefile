PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
SOURCES := setup.py $(shell find src -name '*.py')

.PHONY: demo test lint build

demo: $(VENV)/for-demo
	$(BIN)/minfsm infer examples/login.csv -o login.svg

test: build
	$(BIN)/pytest -q -n auto

lint: $(VENV)/for-development
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy --strict src
	$(BIN)/lint-imports

# A stale compiled module would shadow its source.
build: $(VENV)/for-development
	@if [ -n "$$(find $(SOURCES) -newer $(VENV)/compiled)" ]; then \
		MINFSM_COMPILE=1 $(BIN)/python setup.py -q build_ext --inplace && touch $(VENV)/compiled; \
	fi

$(VENV)/for-demo: pyproject.toml $(SOURCES) | $(BIN)/pip
	@echo "Installing and compiling minfsm, which takes a minute or two."
	$(BIN)/pip install -q -e ".[graphviz]"
	@touch $@ $(VENV)/compiled

$(VENV)/for-development: pyproject.toml | $(BIN)/pip
	MINFSM_COMPILE=1 $(BIN)/pip install -q -e ".[dev]"
	@touch $@ $(VENV)/for-demo $(VENV)/compiled

$(BIN)/pip:
	$(PYTHON) -m venv $(VENV)
