# SPDX-License-Identifier: GPL-2.0-only

subdir-ccflags-y := -I$(src)/module -I$(obj)/module -I$(src)/include/uapi

# $(call feature,NAME,HEADER,REGEX) defines KTRACER_NAME for module/compat if the kernel's header
# has a match. A version would not tell: vendors backport.
feature = $(shell grep -qsE '$(3)' $(srctree)/include/linux/$(2) && echo -DKTRACER_$(1))
subdir-ccflags-y += $(call feature,ATOMIC_TRACEPOINTS,tracepoint.h,preempt_(disable_)?notrace)
subdir-ccflags-y += $(call feature,SRCU_TRACEPOINTS,tracepoint.h,srcu_fast)
subdir-ccflags-y += $(call feature,FAULTABLE_SYSCALLS,tracepoint.h,might_fault)
subdir-ccflags-y += $(call feature,RCUIDLE_CONSOLE,tracepoint.h,WARN_ON_ONCE.rcuidle && in_nmi)
subdir-ccflags-y += $(call feature,UPROBE_HANDLES,uprobes.h,uprobe_unregister_nosync)
subdir-ccflags-y += $(call feature,UPROBE_FILTER_CONTEXT,uprobes.h,uprobe_filter_ctx)
subdir-ccflags-y += $(call feature,UPROBE_COOKIES,uprobes.h,\*handler.*u64 \*)
subdir-ccflags-y += $(call feature,THROTTLES_TASKS,sched.h,throttle_node)
subdir-ccflags-y += $(call feature,HEADLESS_LOCKS,rwsem.h,first_waiter)
subdir-ccflags-y += $(call feature,RETHOOK_ADDRESS,rethook.h,\*rethook_handler_t.*unsigned long)

# No function of the tracer can be traced, so its handlers need no guard against recursion.
ccflags-remove-y := $(CC_FLAGS_FTRACE)
CFLAGS_module/hooks/never.o := $(CC_FLAGS_FTRACE)

obj-m := ktracer.o

ktracer-y := module/main.o
ktracer-y += $(addprefix module/debugfs/,capture.o control.o debugfs.o mark.o view.o)
ktracer-y += $(addprefix module/instance/,anchor.o capture.o instance.o list.o recorder.o)
ktracer-y += $(addprefix module/instance/,machine.o status.o)
ktracer-y += $(addprefix module/hooks/,departed.o error.o init.o irq.o list.o modules.o plan.o)
ktracer-y += $(addprefix module/hooks/,offcpu.o sched.o set.o spec.o syscall.o task.o tracepoint.o)
ktracer-y += $(addprefix module/hooks/,programs.o raw_tracepoint.o syscall_rules.o trigger.o)
ktracer-y += module/hooks/printk.o module/hooks/stalls.o module/hooks/usage.o
ktracer-$(CONFIG_KPROBES) += $(addprefix module/hooks/,kprobe.o site.o site_handlers.o switches.o)
ktracer-$(CONFIG_KPROBES) += module/compat/canary.o
ktracer-$(CONFIG_DYNAMIC_FTRACE) += $(addprefix module/hooks/,filter.o function.o never.o)
# Graphs need the registers at an ftrace call, and return probes that compat/returns.h knows.
graphs-$(CONFIG_X86) := $(and $(CONFIG_DYNAMIC_FTRACE_WITH_ARGS),$(CONFIG_KRETPROBE_ON_RETHOOK))
graphs-$(CONFIG_ARM64) := $(and $(CONFIG_DYNAMIC_FTRACE),$(CONFIG_KRETPROBES))
ifneq ($(graphs-y),)
subdir-ccflags-y += -DKTRACER_GRAPHS
ktracer-y += module/hooks/graph.o
endif
ktracer-$(CONFIG_ARM64) += module/compat/unwind_arm64.o
# With CALL_OPS, padding keeps the next function's ftrace call away from a short one that has none.
ifeq ($(CONFIG_ARM64)$(CONFIG_KPROBES)$(CONFIG_DYNAMIC_FTRACE_WITH_CALL_OPS),yyy)
subdir-ccflags-y += -DKTRACER_SHORTCUTS
ktracer-y += module/compat/shortcut_arm64.o
endif
ktracer-$(CONFIG_UPROBES) += module/hooks/uprobe.o module/hooks/user_calls.o
ktracer-$(CONFIG_PERF_EVENTS) += $(addprefix module/hooks/,counter.o sample.o trace_event.o)
ktracer-y += $(addprefix module/event/,format.o payload.o probe.o sink.o stack.o syscalls.o)
ktracer-y += $(addprefix module/event/,cost.o targets.o tasks.o text.o trigger.o waits.o)
ktracer-y += $(addprefix module/event/,count.o held.o locks.o machine.o program.o rule.o)
ktracer-y += $(addprefix module/ring/,buffer.o clock.o ring.o rings.o snapshot.o wake.o)

ifdef KTRACER_TESTS
obj-m += tests/fixture/
obj-$(if $(CONFIG_KUNIT),m) += tests/kunit/
endif

# The names of the syscalls come from the kernel that the module is built for.
generated := $(objtree)/arch/$(SRCARCH)/include/generated
unistd_64 := $(firstword $(wildcard $(generated)/uapi/asm/unistd_64.h \
	$(srctree)/arch/arm64/include/uapi/asm/unistd.h))
unistd_32 := $(firstword $(wildcard $(generated)/uapi/asm/unistd_32.h $(generated)/asm/unistd_32.h \
	$(srctree)/arch/arm64/include/asm/unistd32.h))

# Lists the macros but for aliases, and then has them expanded: some are defined by others.
expand_unistd = $(CPP) -nostdinc $(LINUXINCLUDE) -D'__SYSCALL(nr, call)=' -imacros $< -P
quiet_cmd_syscalls = GEN     $@
      cmd_syscalls = $(expand_unistd) -dM - </dev/null | \
		     grep -vE '__NR_(syscalls |arch_specific_syscall |.* __NR_)' | \
		     sed -nE 's/^.define __NR_([a-z0-9_]+) .*/[__NR_\1] = "\1",/p' | \
		     $(expand_unistd) - >$@

$(obj)/module/compat/syscalls_64.inc: $(unistd_64) FORCE
	$(call if_changed,syscalls)
$(obj)/module/compat/syscalls_32.inc: $(unistd_32) FORCE
	$(call if_changed,syscalls)

targets += module/compat/syscalls_64.inc module/compat/syscalls_32.inc
$(obj)/module/event/syscalls.o: $(addprefix $(obj)/module/compat/syscalls_,64.inc 32.inc)
