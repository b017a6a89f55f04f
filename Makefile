PYTHON ?= python3
BIN := .venv/bin

.PHONY: reproduce test lint bench

reproduce: .venv/.installed
	@$(BIN)/harness reproduce FA-83686 FA-81936

test: .venv/.installed-test
	$(BIN)/pytest -n auto

lint: .venv/.installed-test .venv/.installed-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: .venv/.evalplus
	$(BIN)/python benchmarks/peers.py

# Its executor needs only NumPy and psutil; the rest of its dependencies are for calling models.
.venv/.evalplus: .venv/.installed
	$(BIN)/python -m pip install --quiet --no-deps evalplus==0.3.1 numpy
	@touch $@

.venv/.installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --editable .
	@touch $@

.venv/.installed-%: .venv/.installed
	$(BIN)/python -m pip install --quiet --editable '.[$*]'
	@touch $@
