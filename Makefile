PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
READY := $(VENV)/.ready
PYTHONS ?= 3.11 3.12 3.13
FUZZ ?= 20000
SIZES ?= 1000 10000 100000

.PHONY: install demo test test-pythons test-install test-clients faults fuzz bench lint check format snapshots \
	app-docs surface lock

install: $(READY)

$(READY): pyproject.toml requirements.lock
	"$(PYTHON)" -m venv $(VENV)
	$(BIN)/python -m pip install --quiet --requirement requirements.lock
	$(BIN)/python -m pip install --quiet --no-deps --editable .
	touch $@

demo: $(READY)
	$(BIN)/decisis demo

test: $(READY)
	$(BIN)/pytest -n auto

# The tests on each of PYTHONS, in a venv of its own. One that cannot be found fails the target.
test-pythons: $(addprefix test-python-,$(PYTHONS))

# A pyenv shim is on PATH even when its version is not selected, so each candidate is tried.
test-python-%:
	@for python in python$* "$$(pyenv whence --path python$* 2>/dev/null | tail -n 1)" \
		"$$(uv python find $* 2>/dev/null)"; do \
		if "$$python" -c '' 2>/dev/null; then exec $(MAKE) test VENV=.venv-$* PYTHON="$$python"; fi; \
	done; \
	echo "Python $* is not on PATH, in pyenv or in uv; install it, or leave it out of PYTHONS." >&2; exit 1

# Installs the wheel, the sdist and the git URL outside the checkout. The git URL is of the last commit.
test-install: $(READY)
	$(BIN)/pytest -m install

# Needs Linux, Node 20, unshare, ip and Chromium. The first run installs the pinned clients (1.4 GB).
test-clients: $(READY)
	$(BIN)/pytest -m clients

# The full form of tests/faults/, which `make test` runs in its quick form.
faults: $(READY)
	FAULTS=full $(BIN)/pytest tests/faults

# The parsers, on FUZZ random examples for each property.
fuzz: $(READY)
	FUZZ_EXAMPLES=$(FUZZ) $(BIN)/pytest tests/fuzz

# Installs the wheel, and Codevira beside it, each in a venv of its own. About ten minutes.
bench: .venv-peer/bin/codevira
	"$(PYTHON)" -m venv .venv-bench
	.venv-bench/bin/python -m pip install --quiet --constraint requirements.lock .
	.venv-bench/bin/python benchmarks/scale.py .venv-bench/bin/decisis $< --sizes $(SIZES)

.venv-peer/bin/codevira:
	"$(PYTHON)" -m venv .venv-peer
	.venv-peer/bin/python -m pip install --quiet codevira==4.2.0

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/mypy --platform win32 --cache-dir .mypy_cache/win32
	$(BIN)/lint-imports

# This repository's own locks, on today's code and on the commits since origin/main, where there is one.
check: $(READY)
	$(BIN)/decisis check --all
	$(BIN)/decisis check --base "$$(git merge-base HEAD origin/main 2>/dev/null || echo HEAD)"

format: $(READY)
	$(BIN)/ruff check --fix .
	$(BIN)/ruff format .

snapshots: $(READY)
	$(BIN)/pytest tests/tui tests/screens --snapshot-update

# docs/app.svg from the demo, and docs/keys.md from the bindings.
app-docs: $(READY)
	PYTHONPATH=tests $(BIN)/python -m support.app_docs

# Adds what is new to tests/release/surface.txt. It never removes a line.
surface: $(READY)
	PYTHONPATH=tests $(BIN)/python -m support.surface

# Needs uv.
lock:
	uv pip compile pyproject.toml --group dev --universal --python-version 3.11 --no-header --no-annotate -o requirements.lock
