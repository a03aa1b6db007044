// SPDX-License-Identifier: GPL-2.0-only
#include <arpa/inet.h>
#include <netinet/tcp.h>
#include <stdio.h>
#include <sys/param.h>

#include "analysis/resources/network.h"
#include "timeline/probe.h"

#define ROWS_MAX 65536

/* The fields that are read, under the names that the kernel and the group "network" give them. */
enum {
	DEVICE,
	LENGTH,
	RESULT,
	PLACE,
	REASON,
	SOCKET,
	STATE,
	PROTOCOL,
	FAMILY,
	LOCAL_PORT,
	REMOTE_PORT,
	LOCAL,
	REMOTE,
	LOCAL_6,
	REMOTE_6,
	SENT,
	RECEIVED,
	PORT,
	BACKLOG,
	LIMIT,
	FIELDS
};

static const char *const field_names[FIELDS] = {
	"name",	    "len",	"rc",		"location",    "reason",  "skaddr",	 "newstate",
	"protocol", "family",	"sport",	"dport",       "saddr",	  "daddr",	 "saddr_v6",
	"daddr_v6", "tcp_sent", "tcp_received", "listen_port", "backlog", "max_backlog",
};

struct network_type {
	enum network_fact fact;
	struct field fields[FIELDS];
};

static enum network_fact fact_of(const struct event_type *type, const struct field *fields)
{
	if (type->kind == EVENT_PACKET_SENT)
		return NETWORK_SENT;
	if (type->kind == EVENT_PACKET_DROP)
		return NETWORK_DROP;
	if (type->kind == EVENT_RETRANSMIT)
		return NETWORK_RETRANSMIT;
	if (type->kind == EVENT_KPROBE && fields[SENT].name)
		return NETWORK_BYTES;
	if (type->kind == EVENT_KPROBE && fields[PORT].name)
		return NETWORK_BACKLOG;
	if (!strcmp(type->name, "netif_receive_skb"))
		return NETWORK_RECEIVED;
	return strcmp(type->name, "inet_sock_set_state") ? NETWORK_NOTHING : NETWORK_STATE;
}

/* Returns 0 or -ENOMEM; @network is to be released in either case. */
int network_init(struct network *network, const struct pass *pass)
{
	const struct type_table *table = timeline_types(pass->timeline);

	*network = (struct network){ pass, .types = calloc(table->count, sizeof(*network->types)) };
	if (!network->types)
		return -ENOMEM;
	for (size_t i = 0; i < table->count; i++) {
		struct network_type *type = &network->types[i];

		for (size_t each = 0; each < FIELDS; each++) {
			const struct field *field = type_find_field(&table->types[i],
								    field_names[each]);

			type->fields[each] = field ? *field : (struct field){};
		}
		type->fact = fact_of(&table->types[i], type->fields);
		network->has[type->fact] = true;
	}
	return 0;
}

static uint64_t number(const struct network *network, const struct event *event, int which)
{
	const struct field *field = &network->types[event->type->index].fields[which];

	return field->is_array || field->is_dynamic ? 0 : field_number(field, event->data);
}

static struct bytes bytes(const struct network *network, const struct event *event, int which)
{
	return field_stored(&network->types[event->type->index].fields[which], event->data,
			    event->size);
}

/* With too many rows, the last takes the rest. */
static void *get_row(struct map *rows, void *key, size_t key_size, size_t size)
{
	if (rows->count >= ROWS_MAX && !map_find(rows, key, key_size))
		memset(key, 0, key_size);
	return map_get_keyed(rows, key, key_size, size);
}

static int see_packet(struct network *network, const struct pairs *pairs, const struct event *event,
		      bool is_sent)
{
	const struct bytes name = bytes(network, event, DEVICE);
	const struct pair *queued = is_sent ? pairs->ended : NULL;
	struct traffic_count *counts[2];
	char key[NETWORK_NAME_SIZE] = {};
	struct network_device *device;

	/* A driver that is busy will be given the packet again. */
	if (number(network, event, RESULT))
		return 0;
	snprintf(key, sizeof(key), "%.*s", (int)name.size, name.size ? name.data : "");
	device = get_row(&network->devices, key, sizeof(key), sizeof(*device));
	if (!device)
		return -ENOMEM;
	counts[0] = is_sent ? &device->sent : &device->received;
	counts[1] = is_sent ? &network->sent : &network->received;
	for (size_t i = 0; i < ARRAY_SIZE(counts); i++) {
		counts[i]->packets++;
		counts[i]->bytes += number(network, event, LENGTH);
	}
	if (!queued)
		return 0;
	return histogram_add(&device->queued,
			     &(struct sample){ queued->from, pair_duration(queued, event),
					       .tid = queued->tid });
}

static int see_drop(struct network *network, const struct event *event)
{
	const bool has_reason = network->types[event->type->index].fields[REASON].name;
	struct network_drop wanted = {}, *drop;

	if (has_reason)
		wanted.key.reason = labels_find(event->type->labels,
						number(network, event, REASON));
	wanted.key.function = source_find_symbol(network->pass->source,
						 number(network, event, PLACE));
	drop = get_row(&network->drops, &wanted.key, sizeof(wanted.key), sizeof(*drop));
	if (!drop)
		return -ENOMEM;
	drop->count++;
	place_keep_worst(&drop->first, event_place(event, 0));
	network->dropped++;
	return 0;
}

/* A queue holds one more than its limit. */
static int see_backlog(struct network *network, const struct event *event)
{
	const uint64_t backlog = number(network, event, BACKLOG);
	uint64_t port = number(network, event, PORT);
	struct listener *listener = get_row(&network->listeners, &port, sizeof(port),
					    sizeof(*listener));

	if (!listener)
		return -ENOMEM;
	listener->limit = number(network, event, LIMIT);
	place_keep_worst(&listener->deepest, event_place(event, backlog));
	listener->overflows += backlog > listener->limit;
	network->overflows += backlog > listener->limit;
	return 0;
}

static void spell_address(char text[NETWORK_ADDRESS_SIZE], const struct network *network,
			  const struct event *event, bool is_remote)
{
	const bool is_6 = number(network, event, FAMILY) == AF_INET6;
	const struct bytes address = bytes(network, event, (is_6 ? LOCAL_6 : LOCAL) + is_remote);
	char host[INET6_ADDRSTRLEN] = "?";

	if (address.size == (is_6 ? sizeof(struct in6_addr) : sizeof(struct in_addr)))
		inet_ntop(is_6 ? AF_INET6 : AF_INET, address.data, host, sizeof(host));
	snprintf(text, NETWORK_ADDRESS_SIZE, is_6 ? "[%s]:%u" : "%s:%u", host,
		 (uint16_t)number(network, event, LOCAL_PORT + is_remote));
}

static struct connection *find_connection(const struct network *network, const struct event *event)
{
	const uint64_t socket = number(network, event, SOCKET);
	struct connection *const *found = map_find(&network->sockets, &socket, sizeof(socket));

	return found ? *found : NULL;
}

/* Returns 1 and sets @connection, 0 if there is no room, or -ENOMEM. */
static int add_connection(struct network *network, const struct event *event,
			  struct connection **connection)
{
	const uint64_t socket = number(network, event, SOCKET), serial = network->connections.count;
	struct connection **latest = map_find(&network->sockets, &socket, sizeof(socket));

	if (serial == ROWS_MAX) {
		if (latest)
			map_remove(&network->sockets, latest);
		return 0;
	}
	latest = map_get(&network->sockets, &socket, sizeof(socket), sizeof(void *));
	if (!latest)
		return -ENOMEM;
	*latest = map_get(&network->connections, &serial, sizeof(serial), sizeof(**latest));
	*connection = *latest;
	return *connection ? 1 : -ENOMEM;
}

static bool opens(uint64_t state)
{
	return state == TCP_SYN_SENT || state == TCP_SYN_RECV;
}

static int see_connection(struct network *network, const struct event *event, bool is_state)
{
	const uint64_t state = is_state ? number(network, event, STATE) : 0;
	struct connection *connection = find_connection(network, event);
	int got = 1;

	if (is_state && number(network, event, PROTOCOL) != IPPROTO_TCP)
		return 0;
	/* A listener has no peer, even as it closes. */
	if (!opens(state) && !number(network, event, REMOTE_PORT))
		return 0;
	if (opens(state) || !connection || connection->closed)
		got = add_connection(network, event, &connection);
	network->unlisted += !got && opens(state);
	if (got <= 0)
		return got;
	connection->is_chosen |= network->pass->passes;
	spell_address(connection->local, network, event, false);
	spell_address(connection->remote, network, event, true);
	connection->retransmissions += !is_state;
	if (opens(state))
		connection->opened = event->time;
	if (state == TCP_ESTABLISHED)
		connection->established = event->time;
	if (state == TCP_CLOSE)
		connection->closed = event->time;
	/* Other changes are made by packets, in whichever task is there. */
	if (event->context == CONTEXT_TASK && !*connection->task.text &&
	    (state == TCP_SYN_SENT || state == TCP_FIN_WAIT1 || state == TCP_LAST_ACK))
		connection->task = task_label(event->task);
	return 0;
}

static void see_bytes(struct network *network, const struct event *event)
{
	struct connection *connection = find_connection(network, event);
	const uint64_t state = number(network, event, STATE);

	if (!connection || event_number(event, ROLE_MISSING) || opens(state) ||
	    state == TCP_LISTEN || state == TCP_ESTABLISHED ||
	    (connection->closed && connection->has_bytes && !number(network, event, REMOTE_PORT)))
		return;
	connection->sent = number(network, event, SENT);
	connection->received = number(network, event, RECEIVED);
	connection->has_bytes = true;
}

/* To be given every event after @pairs, whether or not it passes. Returns 0 or -ENOMEM. */
int network_see(struct network *network, const struct pairs *pairs, const struct event *event)
{
	const enum network_fact fact = network->types[event->type->index].fact;
	const bool passes = network->pass->passes;

	switch (fact) {
	case NETWORK_RECEIVED:
	case NETWORK_SENT:
		return passes ? see_packet(network, pairs, event, fact == NETWORK_SENT) : 0;
	case NETWORK_DROP:
		return passes ? see_drop(network, event) : 0;
	case NETWORK_BACKLOG:
		return passes && !event_number(event, ROLE_MISSING) ? see_backlog(network, event) :
								      0;
	case NETWORK_STATE:
		return see_connection(network, event, true);
	case NETWORK_RETRANSMIT:
		if (event_number(event, ROLE_RESULT))
			return 0;
		network->retransmissions += passes;
		/* A SYN-ACK is sent again for a listener, before there is a connection. */
		return strstr(event->type->name, "synack") ? 0 :
							     see_connection(network, event, false);
	case NETWORK_BYTES:
		see_bytes(network, event);
		return 0;
	default:
		return 0;
	}
}

static int compare_devices(const void *left, const void *right)
{
	const struct network_device *a = left, *b = right;

	return cmp_int(b->sent.bytes + b->received.bytes, a->sent.bytes + a->received.bytes);
}

static int compare_drops(const void *left, const void *right)
{
	const struct network_drop *a = left, *b = right;

	return cmp_int(b->count, a->count);
}

static int compare_listeners(const void *left, const void *right)
{
	const struct listener *a = left, *b = right;

	return cmp_int(b->overflows, a->overflows) ?: cmp_int(b->deepest.weight, a->deepest.weight);
}

static int compare_connections(const void *left, const void *right)
{
	const struct connection *a = left, *b = right;

	return cmp_int(b->retransmissions, a->retransmissions)		     ?:
		       cmp_int(b->sent + b->received, a->sent + a->received) ?:
		       cmp_int(a->opened, b->opened);
}

static int compare_addresses(const void *left, const void *right)
{
	const struct connection *a = left, *b = right;

	return strcmp(a->local, b->local) ?: strcmp(a->remote, b->remote);
}

/* Two CPUs that end one handshake at once each make a socket, and the kernel discards one. */
static bool is_spare(const struct connection *socket, const struct connection *other)
{
	return socket->opened && !socket->established && other->established &&
	       !compare_addresses(socket, other) && other->opened < socket->closed &&
	       (!other->closed || other->closed > socket->opened);
}

static void hide_spares(struct map *connections)
{
	struct connection *previous = NULL;

	map_sort(connections, compare_addresses);
	map_for_each(struct connection, connection, connections) {
		if (previous && is_spare(previous, connection))
			previous->is_chosen = false;
		if (previous && is_spare(connection, previous))
			connection->is_chosen = false;
		else
			previous = connection;
	}
}

void network_finish(struct network *network)
{
	map_sort(&network->devices, compare_devices);
	map_sort(&network->drops, compare_drops);
	map_sort(&network->listeners, compare_listeners);
	hide_spares(&network->connections);
	map_sort(&network->connections, compare_connections);
}

void network_release(struct network *network)
{
	map_for_each(struct network_device, device, &network->devices)
		histogram_release(&device->queued);
	map_release(&network->devices);
	map_release(&network->drops);
	map_release(&network->listeners);
	map_release(&network->connections);
	map_release(&network->sockets);
	free(network->types);
}
