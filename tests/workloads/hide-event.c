// SPDX-License-Identifier: GPL-2.0-only
/*
 * Usage: hide-event ID COUNT
 *
 * Attaches a BPF program that returns 0 to a trace event, which hides its hits from every perf
 * counter. Meanwhile it sends itself COUNT times SIGUSR1.
 */
#include <linux/bpf.h>
#include <linux/perf_event.h>
#include <signal.h>
#include <stdint.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "argument.h"

int main(int argc, char **argv)
{
	static const struct bpf_insn code[] = { { .code = BPF_ALU64 | BPF_MOV | BPF_K },
						{ .code = BPF_JMP | BPF_EXIT } };
	static const char license[] = "GPL";
	static union bpf_attr load;
	struct perf_event_attr attr = {
		.type = PERF_TYPE_TRACEPOINT,
		.size = sizeof(attr),
		.config = argument(argc, argv, 1),
	};
	int program, event;

	load.prog_type = BPF_PROG_TYPE_TRACEPOINT;
	load.insn_cnt = 2;
	load.insns = (uintptr_t)code;
	load.license = (uintptr_t)license;
	program = syscall(SYS_bpf, BPF_PROG_LOAD, &load, sizeof(load));
	event = syscall(SYS_perf_event_open, &attr, -1, 0, -1, 0);
	if (program < 0 || event < 0 || ioctl(event, PERF_EVENT_IOC_SET_BPF, program))
		err(1, "cannot attach the program");
	signal(SIGUSR1, SIG_IGN);
	for (long count = argument(argc, argv, 2); count > 0; count--)
		raise(SIGUSR1);
	return close(event);
}
