PYTHON ?= python3
PROFILE ?= quick
UV := $(or $(shell command -v uv 2>/dev/null),.tools/bin/uv)
BIN := .venv/bin

.PHONY: book pdf test test-site lint bench setup clean

book: setup
	$(BIN)/uncoarsen build --profile $(PROFILE)

# Needs Chromium, as test-site does.
pdf: book
	$(BIN)/uncoarsen pdf

test: setup
	$(BIN)/pytest -n auto --dist loadfile

# Needs Chromium on the PATH, or its path in CHROMIUM.
test-site: book
	$(BIN)/pytest -m site tests/site

lint: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy src

bench: setup
	$(UV) run --frozen --extra dask --group training python benchmarks/run.py $(TOPICS)

setup: .venv/installed

.venv/installed: pyproject.toml uv.lock | $(UV)
	$(UV) sync --frozen --extra dask
	touch $@

# Debian's Python may have pip without venv, or venv without pip.
.tools/bin/uv:
	$(PYTHON) -m pip install --quiet --target .tools uv \
	  || { $(PYTHON) -m venv .tools && .tools/bin/pip install --quiet uv; }

clean:
	rm -rf _build
