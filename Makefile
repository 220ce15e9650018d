PYTHON ?= python3
BIN := .venv/bin
PORT ?= 8000

# In memory, where there is room, a commit to a test's database does not wait for the disk.
MEMORY := $(shell df -Pk /dev/shm 2>/dev/null | awk 'NR == 2 && $$4 > 6000000 { print "TMPDIR=/dev/shm" }')
# Where Python is told to keep no bytecode, each of the tests' many processes would compile everything anew.
PYTEST := $(MEMORY) PYTHONDONTWRITEBYTECODE= OMP_NUM_THREADS=1 \
	$(BIN)/pytest --numprocesses 2 --dist loadgroup --no-loadscope-reorder
# Every test in these folders needs a browser or a network, and collecting them would import torch.
SLOW_FOLDERS := tests/browser tests/vision tests/apps/appearance

.PHONY: install demo check test test-thorough lint bundle browser

install: .venv/installed

.venv/installed: requirements.txt pyproject.toml
	test -d .venv || $(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet -r requirements.txt
	@# Without its dependencies, since its OpenCV would overwrite the headless one.
	$(BIN)/pip install --quiet --no-deps trackeval==1.3.0 --editable .
	touch $@

frontend/node_modules/installed: frontend/package-lock.json
	@command -v npm >/dev/null || { echo "The front end's checks need Node.js 20.19 or later."; exit 1; }
	cd frontend && npm ci --no-audit --no-fund
	touch $@

browser: install
	@if command -v chromium-headless-shell >/dev/null; then :; \
	elif [ "$$(id -u)" = 0 ] && grep -qsx ID=debian /etc/os-release; then \
		apt-get update -qq && DEBIAN_FRONTEND=noninteractive apt-get install -y -qq chromium chromium-headless-shell; \
	elif ! command -v chromium >/dev/null; then $(BIN)/playwright install chromium; fi
	@if command -v firefox-esr >/dev/null || command -v firefox >/dev/null; then :; \
	elif [ "$$(id -u)" = 0 ] && grep -qsx ID=debian /etc/os-release; then \
		apt-get update -qq && DEBIAN_FRONTEND=noninteractive apt-get install -y -qq firefox-esr; \
	else echo "Install Firefox to run its test too."; fi

demo: install
	$(BIN)/annotator demo --port $(PORT)

check: install frontend/node_modules/installed
	cd frontend && npm test
	$(PYTEST) $(SLOW_FOLDERS:%=--ignore %) -m 'not (processes or networks or real_data or generated or thorough)'

test: install browser frontend/node_modules/installed
	cd frontend && npm test
	$(PYTEST)

test-thorough: install browser frontend/node_modules/installed
	$(PYTEST) -m thorough

bundle: install frontend/node_modules/installed
	cd frontend && npm run types && npm run build

lint: export ANNOTATOR_HOME := $(CURDIR)/build/lint-home
lint: install frontend/node_modules/installed
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache
	$(BIN)/annotator makemigrations --check --dry-run
	$(BIN)/annotator spectacular --validate --fail-on-warn >/dev/null
	cd frontend && npm run typecheck && npm run lint

bench-%: install
	$(BIN)/python -m tests.benchmarks.$(subst -,_,$*)
