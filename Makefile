ifeq ($(OS),Windows_NT)
PYTHON ?= python
BIN := .venv/Scripts
else
PYTHON ?= python3
BIN := .venv/bin
endif
STUDY ?= tour
OUT ?= report

.PHONY: report quick test lint

report: .venv/installed
	$(BIN)/reportgen run $(STUDY) --out $(OUT)

quick: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/pytest -n 2 --dist loadgroup -m "not slow"

test: .venv/installed-dev
	$(BIN)/pytest -n 2 --dist loadgroup

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports --no-logo
	$(BIN)/mypy

.venv/pyvenv.cfg:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "reportgen needs Python 3.11 or newer. Try: make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv

# CPU=1 takes torch's CPU build, which spares Linux several gigabytes of CUDA libraries.
.venv/installed: pyproject.toml | .venv/pyvenv.cfg
	$(if $(CPU),$(BIN)/python -m pip install "torch<2.14" --index-url https://download.pytorch.org/whl/cpu)
	$(BIN)/python -m pip install --quiet -e ".[bbobtorch]"
	@touch $@

.venv/installed-dev: .venv/installed
	$(BIN)/python -m pip install --quiet -e ".[dev]"
	@touch $@
