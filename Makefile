# Needs Python 3.11 or later. Everything is installed into $(VENV) on first use.
PYTHON ?= python3
VENV ?= .venv
# The build of torch to try first; empty takes the ordinary one.
TORCH_BACKEND ?= cpu

BIN := $(VENV)/bin
INSTALL := "$(BIN)/uv" pip install --python "$(BIN)/python" --editable
# One more than two cores, since many tests wait for a server or a browser.
IN_PARALLEL := --numprocesses 3 --dist loadfile
BENCHMARKS ?= $(basename $(notdir $(shell grep -l __main__ tests/benchmarks/*.py)))

# Without cached bytecode, every process that a test starts would compile its libraries anew.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo install lint test test-fast test-lowest bench
.NOTPARALLEL:

demo: install
	"$(BIN)/lector" demo

install: $(VENV)/installed

lint: $(VENV)/installed-test
	"$(BIN)/ruff" check .
	"$(BIN)/ruff" format --check .
	"$(BIN)/mypy"
	"$(BIN)/lint-imports"

test: $(VENV)/installed-test
	"$(BIN)/python" -m tests.services.install & $(MAKE) lint && wait $$!
	OMP_NUM_THREADS=1 "$(BIN)/pytest" $(IN_PARALLEL) $(PYTEST_ARGS)

# No servers and no pretrained model. The model is hidden, so that a test which needs it fails on every machine.
test-fast: $(VENV)/installed-test
	OMP_NUM_THREADS=1 HF_HUB_OFFLINE=1 HF_HUB_CACHE="$(VENV)/no-models" \
		"$(BIN)/pytest" $(IN_PARALLEL) -m "not server and not slow" $(PYTEST_ARGS)

# The oldest versions that pyproject.toml allows, in an environment of their own.
test-lowest: $(VENV)/installed-test
	"$(BIN)/python" -m tests.services.install
	"$(BIN)/uv" venv --allow-existing --python "$(BIN)/python" "$(VENV)-lowest"
	"$(BIN)/uv" pip install --python "$(VENV)-lowest" --resolution lowest-direct --editable .
	"$(BIN)/uv" pip install --python "$(VENV)-lowest" --editable ".[test]"
	OMP_NUM_THREADS=1 "$(VENV)-lowest/bin/pytest" $(IN_PARALLEL) $(PYTEST_ARGS)

# One missed target does not hide the other figures.
bench: $(VENV)/installed-test $(VENV)/installed-bench
	"$(BIN)/python" -m tests.services.install
	@failed=; for name in $(BENCHMARKS); do \
		echo "== $$name"; "$(BIN)/python" -m tests.benchmarks.$$name || failed="$$failed $$name"; \
	done; [ -z "$$failed" ] || { echo "Failed:$$failed" >&2; exit 1; }

$(BIN)/uv:
	@"$(PYTHON)" -c 'import sys; sys.version_info >= (3, 11) or sys.exit("Needs Python 3.11 or later: make PYTHON=python3.11")'
	"$(PYTHON)" -m venv "$(VENV)"
	"$(BIN)/python" -m pip install --quiet --disable-pip-version-check uv

$(VENV)/installed: pyproject.toml | $(BIN)/uv
ifeq ($(TORCH_BACKEND),)
	$(INSTALL) .
else
	$(INSTALL) . --torch-backend $(TORCH_BACKEND) \
		|| { echo "Trying again with the ordinary build of torch." >&2; $(INSTALL) .; }
endif
	@touch "$@"

$(VENV)/installed-%: $(VENV)/installed
	$(INSTALL) ".[$*]"
	@touch "$@"
