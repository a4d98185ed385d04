PYTHON ?= python3
# DVC runs each stage as `python -m …`, so the environment must come first on the path.
export PATH := $(CURDIR)/.venv/bin:$(PATH)

.PHONY: install run test

install: .venv/.installed

.venv/.installed: requirements.txt pyproject.toml
	test -x .venv/bin/pip || $(PYTHON) -m venv .venv
	.venv/bin/pip install --quiet --requirement requirements.txt --editable '.[test]'
	touch $@

run: install
	.venv/bin/dvc repro
	@.venv/bin/python -m ohda.report.summary

test: install
	.venv/bin/ruff check
	.venv/bin/ruff format --check
	.venv/bin/mypy
	.venv/bin/pytest
