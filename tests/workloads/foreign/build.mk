# SPDX-License-Identifier: GPL-2.0-only
# Programs as other compilers and packagers make them. Only the tests need these tools.

FOREIGN := $(addprefix build/workloads/,dropped goroutines naps-other naps-linked naps-mini)

.PHONY: foreign-workloads
foreign-workloads: $(FOREIGN)

build/workloads/dropped: tests/workloads/foreign/dropped.c
	@mkdir -p $(@D)
	clang -O2 -g -o $@ $<

# Stripped, so that only Go's own table names its functions.
build/workloads/goroutines: tests/workloads/foreign/goroutines.go
	GOCACHE=$(CURDIR)/build/go-cache go build -ldflags=-s -o $@ $<

build/workloads/naps-other: tests/workloads/naps.c
	@mkdir -p $(@D)
	$(CC) $(WORKLOAD_FLAGS) -fno-optimize-sibling-calls -DNAP=nap_elsewhere -o $@ $<

# A debug link, and no build id.
build/workloads/naps-linked: tests/workloads/naps.c
	@mkdir -p $(@D)
	$(CC) $(WORKLOAD_FLAGS) -fno-optimize-sibling-calls -Wl,--build-id=none -o $@ $<
	objcopy --only-keep-debug $@ $@.debug
	objcopy --strip-all --add-gnu-debuglink=$@.debug $@

# MiniDebugInfo, as Fedora's packages have it.
build/workloads/naps-mini: build/workloads/naps
	objcopy --only-keep-debug $< $@.symbols
	xz -f $@.symbols
	objcopy --strip-all --add-section .gnu_debugdata=$@.symbols.xz $< $@
	rm $@.symbols.xz
