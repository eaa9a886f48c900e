PYTHON ?= python3
BIN := .venv/bin
UV := $(BIN)/uv
# What the tests and checks need. EXTRAS=dev,torch adds torch.
EXTRAS ?= dev
DEV := .venv/installed-$(EXTRAS)
INSTALL := $(UV) pip install --quiet --python $(BIN)/python --constraint constraints.txt --editable

ifneq ($(wildcard ../shared),)
export STS_MIRROR ?= $(abspath ../shared)
endif

.PHONY: run test lint format docs reproduce bench install constraints

run: .venv/installed
	$(BIN)/sts run $(ARGS)

test: $(DEV)
	OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist loadfile $(ARGS)

lint: $(DEV)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

format: $(DEV)
	$(BIN)/ruff check --fix .
	$(BIN)/ruff format .

docs: $(DEV)
	NO_MKDOCS_2_WARNING=1 DISABLE_MKDOCS_2_WARNING=true $(BIN)/mkdocs build --strict --quiet

reproduce: .venv/installed
	$(BIN)/python -m experiments.reproduce $(ARGS)

bench: .venv/installed-bench
	$(BIN)/python -m experiments.bench $(ARGS)

install: $(DEV)

$(UV):
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet uv

.venv/installed: pyproject.toml constraints.txt | $(UV)
	$(INSTALL) .
	touch $@

# torch comes through pip, whose configuration may offer a CPU build. uv does not read it.
.venv/installed-%: pyproject.toml constraints.txt | $(UV)
	$(if $(findstring torch,$*)$(findstring bench,$*),$(BIN)/pip install --quiet --no-deps --constraint constraints.txt torch)
	$(INSTALL) ".[$*]"
	touch $@

# The lock file holds URLs, so only the exported versions are kept.
constraints: | $(UV)
	$(UV) lock
	$(UV) export --quiet --frozen --all-extras --no-hashes --no-emit-project --no-header \
		--no-annotate --output-file constraints.txt
