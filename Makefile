VERSION := $(shell cat .python-version)
PYTHON ?= python$(VERSION)
# DVC runs each stage as `python -m …`, so the environment must come first on the path.
export PATH := $(CURDIR)/.venv/bin:$(PATH)

OPEN3D_PACKAGES := libegl1 libgl1 libidn2-0 libudev1 libusb-1.0-0 libx11-6
INSTALL_OPEN3D_PACKAGES := apt-get install --yes --no-install-recommends $(OPEN3D_PACKAGES)

.PHONY: install run test test-slow open3d-libraries

install: .venv/.installed

.venv/.installed: requirements.txt pyproject.toml
	test -x .venv/bin/pip || $(PYTHON) -m venv .venv
	@test -d .venv/lib/python$(VERSION) || { echo '.venv is not of Python $(VERSION). Delete it, and run this again.' >&2; exit 1; }
	.venv/bin/pip install --quiet --requirement requirements.txt --editable '.[test]'
	touch $@

run: install
	.venv/bin/dvc repro
	@.venv/bin/python -m ohda.report.summary

# Open3D links system libraries. The tests need it; `make run` does not.
open3d-libraries: install
	@if .venv/bin/python -c 'import open3d' 2>/dev/null; then :; \
	elif [ "$$(id -u)" = 0 ]; then apt-get update --quiet && $(INSTALL_OPEN3D_PACKAGES); \
	else echo 'Open3D needs system libraries. Run: sudo $(INSTALL_OPEN3D_PACKAGES)' >&2; fi

test: install open3d-libraries
	.venv/bin/ruff check
	.venv/bin/ruff format --check
	.venv/bin/mypy
	.venv/bin/pytest

test-slow: install
	.venv/bin/pip install --quiet --requirement requirements-slow.txt
	.venv/bin/pytest -m slow
