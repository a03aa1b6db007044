// SPDX-License-Identifier: GPL-2.0-only
#include <arpa/inet.h>
#include <stdio.h>
#include <string.h>
#include <sys/un.h>

#include <linux/netlink.h>

#include "syscalls/socket_address.h"

union any_address {
	sa_family_t family;
	struct sockaddr_un local;
	struct sockaddr_in inet;
	struct sockaddr_in6 inet6;
	struct sockaddr_nl netlink;
};

static size_t decode_local(char *text, const struct sockaddr_un *local, size_t size)
{
	size_t length = size - offsetof(struct sockaddr_un, sun_path);

	if (length > sizeof(local->sun_path))
		length = sizeof(local->sun_path);
	memcpy(text, local->sun_path, length);
	if (!length || *text)
		return strnlen(text, length);
	*text = '@';
	return length;
}

/**
 * socket_address_decode() - make text of a struct sockaddr
 * @address: receives the result
 * @bytes: the structure, which need not be aligned or whole
 * @size: its bytes
 */
void socket_address_decode(struct socket_address *address, const char *bytes, size_t size)
{
	size_t room = sizeof(address->text);
	char host[INET6_ADDRSTRLEN];
	char *text = address->text;
	union any_address any;

	memset(&any, 0, sizeof(any));
	if (size >= sizeof(any.family))
		memcpy(&any, bytes, size < sizeof(any) ? size : sizeof(any));
	address->family = any.family;
	address->size = 0;
	if (any.family == AF_UNIX) {
		address->size = decode_local(text, &any.local, size);
	} else if (any.family == AF_INET && size >= offsetof(struct sockaddr_in, sin_zero)) {
		inet_ntop(AF_INET, &any.inet.sin_addr, host, sizeof(host));
		address->size = snprintf(text, room, "%s:%u", host, ntohs(any.inet.sin_port));
	} else if (any.family == AF_INET6 && size >= offsetof(struct sockaddr_in6, sin6_scope_id)) {
		inet_ntop(AF_INET6, &any.inet6.sin6_addr, host, sizeof(host));
		address->size = snprintf(text, room, "[%s]:%u", host, ntohs(any.inet6.sin6_port));
	} else if (any.family == AF_NETLINK && size >= sizeof(any.netlink)) {
		address->size = snprintf(text, room, "%u/%#x", any.netlink.nl_pid,
					 any.netlink.nl_groups);
	}
}
