# A thin front to the CMake presets.
#
#   make         builds build/bin/vtpu
#   make test    builds everything and runs the tests
#   make lint    checks format, style and types
#   make clean   removes build/
#
# Missing Debian packages are installed first. SETUP=no skips that.

JOBS ?= $(shell nproc)
VENV := build/venv
INSTALL_PACKAGES := $(if $(filter no,$(SETUP)),@true,@sw/setup/install-packages.sh)

# $(call sources,EXTENSION) lists the project's own files of one kind.
sources = $(sort $(shell find $(wildcard fpga rtl sim sw tb tests) -name '*.$(1)'))
TYPED_PYTHON = $(filter-out tb/% tests/%,$(call sources,py))

.PHONY: vtpu all test lint lint-format lint-python lint-shell lint-tidy setup setup-tools clean
.NOTPARALLEL:

vtpu: build/build.ninja
	cmake --build --preset default --parallel $(JOBS) --target vtpu

all: build/build.ninja
	cmake --build --preset default --parallel $(JOBS)

test: all
	ctest --preset default --parallel $(JOBS)

lint: lint-format lint-python lint-shell lint-tidy

lint-format: setup-tools
	clang-format-19 --dry-run --Werror $(call sources,h) $(call sources,cc)

lint-python: $(VENV)/installed
	$(VENV)/bin/ruff check
	$(VENV)/bin/ruff format --check
	echo $(TYPED_PYTHON) | xargs --no-run-if-empty $(VENV)/bin/mypy

lint-shell: setup-tools
	shellcheck .ci/run $(call sources,sh)

# clang-tidy needs the generated headers, so it follows the build.
lint-tidy: setup-tools all
	echo $(call sources,cc) | xargs --max-args 1 --max-procs $(JOBS) \
	  clang-tidy-19 -p build --quiet --extra-arg=-fno-caret-diagnostics

setup:
	$(INSTALL_PACKAGES) sw/setup/build-packages.txt

setup-tools:
	$(INSTALL_PACKAGES) sw/setup/tool-packages.txt

clean:
	rm -rf build

build/build.ninja: | setup
	cmake --preset default

$(VENV)/installed: pyproject.toml | setup-tools
	python3 -m venv --clear $(VENV)
	$(VENV)/bin/pip install --quiet 'pip>=25.1'  # The first to read dependency groups.
	$(VENV)/bin/pip install --quiet --group tools
	touch $@
