# Needs only Python 3.11+, git and make: uv is installed under .tools when it is not on the PATH.
PYTHON ?= python3
UV := $(shell command -v uv || echo .tools/bin/uv)
RUN := $(UV) run --locked

.PHONY: demo test lint docs

demo: | $(UV)
	rm -rf .demo
	RECOVER_HOME=.demo $(RUN) recover samples/advisory/hung.jsonl --workspace samples/advisory/workspace
	RECOVER_HOME=.demo $(RUN) recover search --all --limit 2 "what did we try on the authentication layer"

test: | $(UV)
	$(RUN) pytest -q -n auto

lint: | $(UV)
	$(RUN) ruff check .
	$(RUN) ruff format --check .
	$(RUN) lint-imports --no-cache
	$(RUN) mypy
	$(RUN) mypy --platform darwin --cache-dir .mypy_cache/darwin
	$(RUN) mypy --platform win32 --cache-dir .mypy_cache/win32

docs: | $(UV)
	$(RUN) python scripts/command_reference.py docs/commands.md
	$(RUN) python scripts/json_schemas.py
	$(RUN) python scripts/plugins.py

.tools/bin/uv:
	$(PYTHON) -m pip install --quiet --target .tools uv
