# SPDX-License-Identifier: GPL-2.0-only
# The man pages: Documentation/NAME.SECTION.md becomes build/man/NAME.SECTION.

MAN_PAGES := $(patsubst Documentation/%.md,build/man/%,$(wildcard Documentation/*.[1-8].md))

.PHONY: man

man: $(MAN_PAGES)

build/man/%: Documentation/%.md Documentation/to-man include/uapi/ktracer/version.h
	@mkdir -p $(@D)
	Documentation/to-man $< >$@
