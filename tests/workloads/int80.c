// SPDX-License-Identifier: GPL-2.0-only
/*
 * Makes syscall 20 twice: through int 0x80, where it is getpid(), and through the syscall
 * instruction, where it is writev() and fails. Prints its pid.
 */
#include <stdio.h>
#include <unistd.h>

#define NUMBER 20

int main(void)
{
	long pid = NUMBER;

	asm volatile("int $0x80" : "+a"(pid) : : "r8", "r9", "r10", "r11", "memory");
	syscall(NUMBER, -1, NULL, 0);
	printf("%ld\n", pid);
	return 0;
}
