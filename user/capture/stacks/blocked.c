// SPDX-License-Identifier: GPL-2.0-only
#include <sys/uio.h>

#include <asm/ptrace.h>

#include "capture/stacks/blocked.h"

#define USER32_CS 0x23
/* There is one moment, so any time will do. */
#define NOW 1

/**
 * blocked_stack_start() - stand in a thread's innermost frame
 * @stack: the walk
 * @pid: the thread's process
 * @sp: its stack pointer
 * @pc: its instruction pointer
 *
 * /proc gives no other register. A frame that is found through one, such as the frame pointer, cuts
 * the stack unless an inner frame has saved that.
 */
void blocked_stack_start(struct blocked_stack *stack, int32_t pid, uint64_t sp, uint64_t pc)
{
	const struct pt_regs registers = {
		.rip = pc,
		.rsp = sp,
		.cs = (sp | pc) <= UINT32_MAX ? USER32_CS : 0,
	};
	const struct iovec local = { stack->memory, sizeof(stack->memory) };
	/* NOLINTNEXTLINE(performance-no-int-to-ptr): it is never followed here. */
	const struct iovec remote = { (void *)sp, sizeof(stack->memory) };
	ssize_t size = process_vm_readv(pid, &local, 1, &remote, 1, 0);

	if (stack->pid != pid)
		mappings_scan(&stack->mappings, pid, NOW);
	stack->pid = pid;
	unwind_start(&stack->unwind, &registers, sizeof(registers), stack->memory,
		     size > 0 ? size : 0);
	stack->result = UNWIND_MORE;
}

/* Names a frame and moves outward, or returns false. @function is NULL without a symbol. */
bool blocked_stack_next(struct blocked_stack *stack, const char **function, const char **file)
{
	const uint64_t address = unwind_address(&stack->unwind);
	const struct change *map;
	const struct site *site;

	if (stack->result != UNWIND_MORE)
		return false;
	map = mappings_find(&stack->mappings, stack->pid, NOW, address);
	site = map ? image_find_site(map->image, address - map->start + map->offset) : NULL;
	if (!site) {
		stack->result = UNWIND_CUT;
		return false;
	}
	*function = site->function;
	*file = map->image->path;
	stack->result = unwind_step(&stack->unwind, map->image, site);
	return true;
}

void blocked_stack_release(struct blocked_stack *stack)
{
	mappings_release(&stack->mappings);
}
