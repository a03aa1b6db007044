/* SPDX-License-Identifier: GPL-2.0-only */
/* Socket addresses as text. */
#ifndef SYSCALLS_SOCKET_ADDRESS_H
#define SYSCALLS_SOCKET_ADDRESS_H

#include <stddef.h>

/* A decoded address. */
struct socket_address {
	unsigned int family; /* an AF_ constant */
	/* The length of @text; 0 if the address is unnamed, too short or of an unknown family. */
	size_t size;
	/* Untrusted bytes, such as "127.0.0.1:80", "[::1]:80", "/run/socket" or "@abstract". */
	char text[128];
};

void socket_address_decode(struct socket_address *address, const char *bytes, size_t size);

#endif
