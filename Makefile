PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
READY := $(VENV)/.ready

.PHONY: install demo test test-slow test-regression lint soak bench lock

install: $(READY)

$(READY): requirements.lock requirements-dev.lock pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(BIN)/pip install --quiet -r requirements-dev.lock
	$(BIN)/pip install --quiet --no-deps --editable .
	touch $@

demo: $(READY)
	$(BIN)/trader demo

test: $(READY)
	$(BIN)/pytest -q -n auto --dist worksteal -m "not slow and not regression"

test-slow: $(READY)
	$(BIN)/pytest -q -n auto -m slow

test-regression: $(READY)
	$(BIN)/pytest -q -m regression

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

soak: $(READY)
	$(BIN)/python -m tests.faults.soak

bench: $(READY)
	$(BIN)/python -m benchmarks

# Needs uv.
LOCK := uv pip compile --quiet --universal --python-version 3.11 --no-header --no-annotate pyproject.toml
lock:
	$(LOCK) --extra almanac -o requirements.lock
	$(LOCK) --extra almanac --extra dev --constraint requirements.lock -o requirements-dev.lock
