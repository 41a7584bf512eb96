PYTHON ?= python3
VENV ?= .venv
BIN = $(VENV)/bin
# An editable install has no prebuilt kernels, so its build need not fetch their compiler.
export DROPLEAF_PREBUILD = 0

.PHONY: run test lint screenshot

run: $(VENV)/installed
	$(BIN)/dropleaf run examples

test: $(VENV)/installed-dev
	$(BIN)/pytest $(TEST_ARGS)

# mypy also reads the training code.
lint: $(VENV)/installed-train
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

screenshot: $(VENV)/installed-dev
	$(BIN)/python tests/browser.py examples/harbour.txt docs/explain.png

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "dropleaf needs Python 3.11 or later: make PYTHON=python3.11")'
	$(PYTHON) -m venv $(VENV)

$(VENV)/installed: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable .
	touch $@

$(VENV)/installed-dev: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable '.[dev]'
	touch $@ $(VENV)/installed

$(VENV)/installed-train: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable '.[dev,train]'
	touch $@ $(VENV)/installed-dev $(VENV)/installed
