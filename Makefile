PYTHON ?= python3
BIN := .venv/bin

.PHONY: reports test lessons lab lint bench

reports: .venv/.has-test
	$(BIN)/casebook build

test: .venv/.has-test
	$(BIN)/python -m pytest -q -n auto --dist worksteal

lessons: .venv/.has-lab
	$(BIN)/casebook lab

lab: .venv/.has-lab
	$(BIN)/python -m jupyterlab

lint: .venv/.has-dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: .venv/.has-test
	$(BIN)/python -m benchmarks $(JOBS)

# Installs one of pyproject.toml's extras, at the pinned versions.
.venv/.has-%: pyproject.toml requirements.lock
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --disable-pip-version-check -c requirements.lock -e '.[$*]'
	touch $@
