# The first of these that is new enough makes .venv. Choose another with `make run PYTHON=...`.
NEWEST_FIRST := python3.14 python3.13 python3.12 python3.11
PYTHONS = python3 $(NEWEST_FIRST)
PYTHON ?= $(shell for python in $(PYTHONS); do \
	$$python -c 'import ensurepip, sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null \
	&& echo $$python && break; done)
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check -c constraints.txt

.PHONY: run test test-faults test-install lint bench bench-redis soak

# A newer Python serves more games. Checks prefer python3, so that CI covers the oldest we support.
run: PYTHONS = $(NEWEST_FIRST) python3
run: .venv/has-tickhall
	@exec $(BIN)/tickhall serve $(ARGS)

test: .venv/has-test
	$(BIN)/pytest -n 4 --dist worksteal $(ARGS)

test-faults: .venv/has-test .venv/has-lint
	$(BIN)/pytest -n 2 --dist worksteal -m long $(ARGS)

test-install: $(BIN)/pip
	.ci/check-install $(abspath $(BIN))/python

# On an optimised Python 3.14, or on another with `make bench PYTHON=...`.
bench:
	python=$$(benchmarks/find-python $(if $(filter file,$(origin PYTHON)),,$(PYTHON))) \
	&& node=$$(benchmarks/find-node) && export PATH="$$node:$$PATH" \
	&& (cd benchmarks/peers/colyseus && npm install --silent --no-package-lock) \
	&& "$$python" -m benchmarks $(ARGS)

bench-redis: .venv/has-test
	$(BIN)/python -m benchmarks.redis_faults
	$(BIN)/python -m benchmarks.redis_cluster

soak: .venv/has-test
	$(BIN)/python -m benchmarks.soak $(ARGS)

lint: .venv/has-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/mypy examples/*/src
	$(BIN)/lint-imports
	.ci/lint-scripts

$(BIN)/pip:
	@test -n "$(PYTHON)" || { echo "Tickhall needs Python 3.11 or later, with venv." >&2; exit 1; }
	$(PYTHON) -m venv .venv

.venv/has-tickhall: pyproject.toml constraints.txt | $(BIN)/pip
	$(INSTALL) -e .
	@touch $@

.venv/has-%: .venv/has-tickhall
	$(INSTALL) -e '.[$*]'
	@touch $@
