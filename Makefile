# Needs only Python 3.11+, git and make: uv is installed under .tools when it is not on the PATH.
PYTHON ?= python3
UV := $(shell command -v uv || echo .tools/bin/uv)
RUN := $(UV) run --locked
DEMO := RECOVER_HOME=.demo/store $(RUN) recover
# The newest Python for which onnxruntime has wheels, and the oldest that pyproject.toml allows.
NEWEST ?= 3.14
OLDEST ?= 3.11
HUNG := samples/advisory/hung.jsonl --workspace .demo/advisory

.PHONY: demo test test-newest test-lowest lint docs

demo: | $(UV)
	rm -rf .demo && mkdir .demo && cp -R samples/advisory/workspace .demo/advisory
	@printf '\n=== The first second: excerpts, with no model ===\n\n'
	$(DEMO) $(HUNG) --model offline --no-index
	@printf '\n=== Read by a model. These are recorded answers: no model is called ===\n\n'
	$(DEMO) $(HUNG) --model exchange:samples/advisory/answers
	$(DEMO) search --all --limit 2 "what did we try on the authentication layer"

test: | $(UV)
	$(RUN) pytest -q -n auto

test-newest: | $(UV)
	UV_PROJECT_ENVIRONMENT=.tools/newest $(RUN) --python $(NEWEST) pytest -q -n auto

# Not `uv run`, which would write these versions to uv.lock.
test-lowest: | $(UV)
	$(UV) venv --clear --python $(OLDEST) .tools/lowest
	$(UV) pip install --python .tools/lowest --resolution lowest-direct -r pyproject.toml --group dev -e .
	.tools/lowest/bin/pytest -q -n auto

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
