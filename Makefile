PYTHON ?= python3
EXTRAS ?= dev
BIN := .venv/bin
INSTALLED := .venv/installed-$(EXTRAS)

ifneq ($(wildcard ../shared),)
export STS_MIRROR ?= $(abspath ../shared)
endif

.PHONY: run test lint format reproduce bench install constraints

run: $(INSTALLED)
	$(BIN)/sts run $(ARGS)

test: $(INSTALLED)
	OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist loadfile $(ARGS)

lint: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

format: $(INSTALLED)
	$(BIN)/ruff check --fix .
	$(BIN)/ruff format .

reproduce: $(INSTALLED)
	$(BIN)/python -m experiments.reproduce $(ARGS)

bench: .venv/installed-bench
	$(BIN)/python -m experiments.bench $(ARGS)

install: $(INSTALLED)

.venv/installed-%: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint constraints.txt --editable ".[$*]"
	touch $@

# Needs uv. Its lock file holds URLs, so only the exported versions are kept.
constraints:
	uv lock
	uv export --quiet --frozen --all-extras --no-hashes --no-emit-project --no-header \
		--no-annotate --output-file constraints.txt
