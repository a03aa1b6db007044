# SPDX-License-Identifier: GPL-2.0-only
# The kernel's build system reads Kbuild, not this file. See Documentation/testing.md.

KDIR ?= /lib/modules/$(shell uname -r)/build

.DEFAULT_GOAL := all
.DELETE_ON_ERROR:
.PHONY: all module user workloads demo check fuzz torture bench lint format clean

all: module user

module:
	@test -e $(KDIR)/Makefile || { \
		echo "$(KDIR): no kernel headers; install linux-headers-$$(uname -r), or set KDIR" >&2; \
		exit 1; }
	$(MAKE) -C $(KDIR) M=$(CURDIR) modules

# These goals install what the others need, so they must not look for libraries yet.
ifneq ($(filter-out demo check fuzz torture bench lint format clean,$(or $(MAKECMDGOALS),all)),)
-include user/build.mk
-include tests/fuzz/build.mk
endif

# One program per file. Give one its own flags with: build/workloads/NAME: WORKLOAD_FLAGS += ...
WORKLOAD_FLAGS := -std=gnu11 -D_GNU_SOURCE= -O2 -g -Wall -Wextra -Werror -pthread -Iinclude/uapi
WORKLOADS := $(patsubst tests/%.c,build/%,$(wildcard tests/workloads/*.c))

workloads: $(WORKLOADS)

build/workloads/%32: WORKLOAD_FLAGS += -m32 -static
build/workloads/shares: WORKLOAD_FLAGS += -fomit-frame-pointer
build/workloads/stacked: WORKLOAD_FLAGS += -O1 -fomit-frame-pointer -fPIE -pie
build/workloads/service build/workloads/glitch: WORKLOAD_FLAGS += -fno-optimize-sibling-calls
build/workloads/%-faults: WORKLOAD_FLAGS += -fno-optimize-sibling-calls
build/workloads/plugin-%: WORKLOAD_FLAGS += -fomit-frame-pointer -fPIC -shared
build/workloads/%: tests/workloads/%.c
	@mkdir -p $(@D)
	$(CC) $(WORKLOAD_FLAGS) -MMD -MP -MF $(@D)/.$(@F).d -o $@ $<

-include $(wildcard build/workloads/.*.d)
include tests/bench/build.mk

demo:
	@tests/setup/install demo
	@tests/vm/demo

check:
	@tests/setup/install demo check
	@tests/run

fuzz:
	@tests/setup/install demo check
	@tests/fuzz/run

torture:
	@tests/setup/install demo check
	@tests/vm/torture -k debug
	@tests/vm/torture -k 6.12-rt
	@tests/vm/torture --faults 1

bench:
	@tests/setup/install demo bench
	@tests/bench/run

lint:
	@tests/setup/install demo check
	@tests/run lint

format:
	@tests/lint --format

clean:
	rm -rf build Module.symvers modules.order
	find . -name .git -prune -o -type f \( -name '*.o' -o -name '*.ko' -o -name '*.mod' \
		-o -name '*.mod.c' -o -name '.*.cmd' -o -name '.*.d' \) -exec rm -f {} +

# Lets scripts read a variable: make -s print-USER_CPPFLAGS
print-%:
	@echo '$(subst ','\'',$($*))'
