PYTHON ?= python3
BIN = .venv/bin
INSTALL = -m pip install --quiet --disable-pip-version-check

.PHONY: reports papers test test-browser lint docs lab bench bench-peers

reports: .venv/installed
	$(BIN)/actionbow report

papers: .venv/installed
	$(BIN)/actionbow report --preset papers

test: .venv/installed
	$(BIN)/pytest --numprocesses 2

# Needs Chromium.
test-browser: reports/demo/index.html
	$(BIN)/pytest tests/browser

reports/demo/index.html: .venv/installed $(shell find actionbow notebooks -type f -not -path "*/__pycache__/*")
	$(BIN)/actionbow report

lint: .venv/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/ty check

docs: .venv/installed
	$(BIN)/python docs/generate_api.py

lab: .venv/installed
	$(BIN)/jupyter lab notebooks

# The peers need older libraries, so they get an environment of their own.
bench: .venv/installed .venv-bench/installed
	$(BIN)/python -m benchmarks $(ONLY)

# The peers' accuracy, which notebook 06 shows. It changes only with their version or input.
bench-peers: .venv-bench/installed
	.venv-bench/bin/python -m benchmarks.rocket $(ONLY)

.venv/installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/python $(INSTALL) --constraint constraints.txt --editable ".[dev]"
	touch $@

.venv-bench/installed: benchmarks/requirements.txt
	$(PYTHON) -m venv .venv-bench
	.venv-bench/bin/python $(INSTALL) --requirement benchmarks/requirements.txt
	.venv-bench/bin/python -c "import benchmarks.rocket"  # aeon compiles its kernels on the first import
	touch $@
