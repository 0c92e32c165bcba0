# Short names for the usual tasks. The build itself is CMake's, in build/.
PREFIX ?= /usr/local
PYTHON ?= /usr/bin/python3
JOBS ?= $(shell nproc)
VERSION := $(shell awk '/^project/ { print $$3 }' CMakeLists.txt)

.PHONY: all demo test lint sanitize fuzz bench gpu-check cluster-check cross-check clang-check minimal-check
.PHONY: install uninstall dist deb release-check clean

all:
	@cmake -S . -B build --log-level=$(if $(wildcard build/CMakeCache.txt),NOTICE,STATUS) $(CMAKE_FLAGS)
	@cmake --build build --parallel $(JOBS)

demo:
	@scripts/install-packages build
	@$(MAKE) --no-print-directory all
	@examples/demo

test:
	@scripts/install-packages build test
	@$(MAKE) --no-print-directory all CMAKE_FLAGS="-DPARTITUR_TESTS=ON $(CMAKE_FLAGS)"
	ctest --test-dir build --output-on-failure --parallel $(JOBS)
	$(PYTHON) -m pytest -q

lint:
	@scripts/install-packages build test lint
	@$(MAKE) --no-print-directory all CMAKE_FLAGS="-DPARTITUR_TESTS=ON $(CMAKE_FLAGS)"
	scripts/lint

# Builds everything again for each sanitizer, and runs the runtime under it.
sanitize: sanitize-address sanitize-thread
sanitize-%:
	@scripts/install-packages build test
	@cmake -S . -B build-$* --log-level=NOTICE -DPARTITUR_SANITIZER=$*
	@cmake --build build-$* --parallel $(JOBS)
	PARTITUR_BUILD=$(CURDIR)/build-$* PARTITUR_SANITIZER=$* $(PYTHON) -m pytest -q tests/end_to_end/test_sanitized.py

# make fuzz [FUZZ_SECONDS=600] [FUZZ="binary commands cubex otf2 piece text"]
FUZZ_SECONDS ?= 600
fuzz:
	@scripts/install-packages build fuzz
	@$(MAKE) --no-print-directory all >/dev/null
	@cmake -S . -B build-fuzz --log-level=NOTICE -DCMAKE_C_COMPILER=clang -DPARTITUR_FUZZ=ON
	@cmake --build build-fuzz --parallel $(JOBS) --target fuzzers
	$(PYTHON) tests/fuzz/run.py $(FUZZ_SECONDS) $(FUZZ)

# make bench [BENCH="calls mpi"] [SCOREP_PREFIX=/where/score-p/is] [SCALASCA_PREFIX=...] [CUBE_PREFIX=...]
bench:
	@scripts/install-packages build bench
	@$(MAKE) --no-print-directory all >/dev/null
	@$(PYTHON) bench/run.py $(BENCH)

# Many ranks, several hosts as namespaces, and Slurm. Needs root.
cluster-check:
	@scripts/install-packages build test cluster
	@$(MAKE) --no-print-directory all CMAKE_FLAGS="-DPARTITUR_TESTS=ON $(CMAKE_FLAGS)"
	$(PYTHON) -m pytest -q tests/end_to_end/cluster tests/end_to_end/test_other_readers.py

# For a machine with an NVIDIA GPU and nvcc.
gpu-check: all
	@$(PYTHON) tests/gpu/check.py

# Other builds, each with the tests that apply to it; see docs/platforms.md.
cross-check:
	@scripts/install-packages build test cross
	PYTHON=$(PYTHON) JOBS=$(JOBS) tests/platforms/check aarch64

clang-check minimal-check: %-check:
	@scripts/install-packages build test fuzz
	PYTHON=$(PYTHON) JOBS=$(JOBS) tests/platforms/check $*

# make install [PREFIX=~/.local] [DESTDIR=/staging]. Only some shells expand that tilde.
install: all
	cmake --install build --prefix "$(patsubst ~/%,$(HOME)/%,$(PREFIX))"

# Removes the files of the last `make install`.
uninstall:
	sed 's|^|$(DESTDIR)|' build/install_manifest.txt | xargs -d '\n' rm -f --

# The last commit, as build/partitur-VERSION.tar.gz.
dist:
	@mkdir -p build
	git archive --prefix=partitur-$(VERSION)/ --output=build/partitur-$(VERSION).tar.gz HEAD

# The working tree, as build/partitur_VERSION_ARCHITECTURE.deb.
deb:
	@scripts/install-packages build deb
	packaging/make-deb $(VERSION) $(JOBS)

# Installs the tarball, the package and a clone, and runs a job with each. Needs root and a Debian mirror.
release-check: dist deb
	@scripts/install-packages build release
	$(PYTHON) -m pytest -v tests/release

clean:
	rm -rf build build-address build-thread build-fuzz build-aarch64 build-clang build-minimal
