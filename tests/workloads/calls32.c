// SPDX-License-Identifier: GPL-2.0-only
/* A 32-bit program that calls getpid() and lseek(-1, 0x1234, SEEK_CUR), and prints its pid. */
#include <stdio.h>
#include <sys/syscall.h>
#include <unistd.h>

int main(void)
{
	long pid = syscall(SYS_getpid);

	syscall(SYS_lseek, -1, 0x1234, SEEK_CUR);
	printf("%ld\n", pid);
	return 0;
}
