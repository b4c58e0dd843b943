PYTHON ?= python3
BIN := .venv/bin
SOURCES := $(sort $(shell find automata queries learners zulu toolkit -type f -not -name '*.pyc'))

.PHONY: demo test lint reference install clean FORCE

demo: install
	mkdir -p out
	$(BIN)/querist learn examples/sqlite_transactions.py:Database -o out/sqlite.json -o out/sqlite.svg

test: install
	$(BIN)/pytest -n auto

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy -p querist
	$(BIN)/lint-imports --no-cache

reference: install
	$(BIN)/python .ci/reference.py > docs/reference.md

install: .venv/linked

.venv/dependencies: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable '.[test,lint]' --config-settings editable_mode=strict
	touch $@

# A strict editable install links each file, so it is made again when the list of files changes.
.venv/linked: .venv/dependencies .venv/sources
	$(BIN)/pip install --quiet --no-deps --editable . --config-settings editable_mode=strict
	touch $@

.venv/sources: FORCE | .venv/dependencies
	@echo $(SOURCES) | cmp -s - $@ || echo $(SOURCES) > $@

clean:
	rm -rf .venv build out *.egg-info
