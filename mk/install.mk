# Installing, and the source tarball.

PREFIX   ?= /usr/local
DIST_DIR ?= .
VERSION  := $(shell awk -F'"' '/define P2PBENCH_VERSION/ { print $$2 }' common/base/version.h)

BIN_DIR        := $(DESTDIR)$(PREFIX)/bin
LINK_DIR       := $(DESTDIR)$(PREFIX)/libexec/p2pbench
MANUAL_DIR     := $(DESTDIR)$(PREFIX)/share/man/man1
COMPLETION_DIR := $(DESTDIR)$(PREFIX)/share/bash-completion/completions
DOC_DIR        := $(DESTDIR)$(PREFIX)/share/doc/p2pbench

DOCUMENTS   = LICENSE $(wildcard README.md) $(shell find docs -type f)
SOURCE_DIRS = common pt2pt patterns $(wildcard plots)
DISTRIBUTED = $(wildcard *.md .clang-* .ci .gitignore) LICENSE Makefile mk docs tests $(SOURCE_DIRS)
TARBALL     = $(DIST_DIR)/p2pbench-$(VERSION).tar.gz

# After `make MPICC=...`, or under sudo, which forgets the loaded modules, `all` would build again
# with another MPI. So a binary that is newer than its sources is installed as it is, unless this
# make was asked for more than that.
REASONS_TO_BUILD = $(filter-out install,$(MAKECMDGOALS)) \
                   $(filter-out PREFIX=% DESTDIR=%,$(subst \ ,,$(MAKEOVERRIDES))) \
                   $(filter environment,$(origin MPICC)) \
                   $(shell find $(SOURCE_DIRS) -type f -newer $(BIN)/p2pbench 2>&1)

.PHONY: install uninstall dist

install: $(if $(strip $(REASONS_TO_BUILD)),all)
	install -d "$(BIN_DIR)" "$(LINK_DIR)" "$(MANUAL_DIR)" "$(COMPLETION_DIR)"
	install -m 755 $(BIN)/p2pbench "$(BIN_DIR)"
	@for name in $(BENCHMARKS); do ln -sf ../../bin/p2pbench "$(LINK_DIR)/$$name" || exit; done
	$(BIN)/p2pbench manual >"$(MANUAL_DIR)/p2pbench.1"
	$(BIN)/p2pbench completion >"$(COMPLETION_DIR)/p2pbench"
	@chmod 644 "$(MANUAL_DIR)/p2pbench.1" "$(COMPLETION_DIR)/p2pbench"
	@for file in $(DOCUMENTS); do install -D -m 644 $$file "$(DOC_DIR)/$$file" || exit; done

uninstall:
	rm -f "$(BIN_DIR)/p2pbench" "$(MANUAL_DIR)/p2pbench.1" "$(COMPLETION_DIR)/p2pbench"
	rm -rf "$(LINK_DIR)" "$(DOC_DIR)"

dist:
	@tar --create --gzip --file "$(TARBALL)" --sort=name --owner=0 --group=0 --numeric-owner \
	    --transform 's,^,p2pbench-$(VERSION)/,S' $(DISTRIBUTED)
	@echo 'Wrote $(TARBALL)'
