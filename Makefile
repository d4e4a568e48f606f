# A thin front for CMake. `make help` lists the targets.

BUILD ?= build
PREFIX ?= /usr/local
JOBS ?= $(shell nproc)
CMAKE_FLAGS ?=
CTEST_FLAGS ?=
BENCH ?= run

# CMake's own makefiles get their number of jobs from JOBS.
unexport MAKEFLAGS MAKELEVEL
.NOTPARALLEL:

# $(call configure,FOLDER,FLAGS), $(call compile,FOLDER,TARGETS), $(call check,FOLDER,FLAGS)
configure = cmake -S . -B $(1) --log-level=WARNING $(2) $(CMAKE_FLAGS) >/dev/null
compile = cmake --build $(1) --parallel $(JOBS) --target $(2)
check = ctest --test-dir $(1) --parallel $(JOBS) --output-on-failure --no-tests=error $(2) \
        $(CTEST_FLAGS); status=$$?; scripts/list-skipped $(1) && exit $$status

.PHONY: all demo test test-sanitize test-full bench lint install package clean help \
        configured build-tools package-tools test-build installable

all: configured ## build build/ktoll and its agent
	@$(call compile,$(BUILD),ktoll ktoll-agent)

configured:
	@$(call configure,$(BUILD)) || \
	    { echo "To get what the build needs, run: scripts/install-packages build" >&2; exit 1; }

build-tools:
	@scripts/install-packages build

package-tools:
	@scripts/install-packages build package

demo: build-tools all ## install what the build needs, build, and take a first look at this machine
	cd $(BUILD) && ./ktoll run

test-build:
	@scripts/install-packages --optional build test package
	@$(call configure,$(BUILD),-DKTOLL_TESTS=ON)
	@$(call compile,$(BUILD),all)

test: test-build ## install what the tests need, and run all but the slowest
	@$(call check,$(BUILD),--label-exclude full)

test-full: test-build ## the same, with the slowest too
	@scripts/install-packages --optional full
	@$(call check,$(BUILD))

test-sanitize: ## the unit and command-line tests under ASan and UBSan
	@scripts/install-packages --optional build test
	@$(call configure,$(BUILD)-sanitize,-DKTOLL_TESTS=ON -DKTOLL_SANITIZE=ON)
	@$(call compile,$(BUILD)-sanitize,all)
	@$(call check,$(BUILD)-sanitize)

lint: ## clang-format, clang-tidy and shellcheck
	@scripts/install-packages build lint
	@$(call configure,$(BUILD),-DKTOLL_TESTS=ON)
	BUILD=$(BUILD) scripts/lint

bench: ## the benchmarks behind docs/performance.md, or one: BENCH='turns width-lio'
	@scripts/install-packages build test bench
	@$(call configure,$(BUILD),-DKTOLL_TESTS=ON)
	@$(call compile,$(BUILD),all)
	BUILD_DIR='$(abspath $(BUILD))' bench/$(BENCH)

installable: configured
	@$(call compile,$(BUILD),installable)

install: installable ## install under PREFIX (/usr/local), within DESTDIR if that is set
	DESTDIR='$(DESTDIR)' cmake --install $(BUILD) --prefix '$(PREFIX)'

package: package-tools installable ## a .deb for this release and a tarball for any, in build/packages
	@$(call compile,$(BUILD),standalone)
	cpack --config $(BUILD)/CPackConfig.cmake -B $(BUILD)/packages

clean: ## remove what was built
	rm -rf '$(BUILD)' '$(BUILD)-sanitize' '$(BUILD)-lint'

help:
	@sed -n 's/^\([a-z-]*\):.* ## /\1\t/p' Makefile | expand -t 16
