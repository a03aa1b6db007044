// SPDX-License-Identifier: GPL-2.0-only
#include <limits.h>
#include <stdio.h>
#include <sys/resource.h>

#include "capture/stacks/resolver.h"
#include "symbols/unwind.h"

/* For one that is all zero. Its user then sets the mappings and the clock, if there are any. */
void resolver_init(struct resolver *resolver, const struct type_table *types,
		   struct frame_table *frames)
{
	static uint32_t serials;

	resolver->types = types;
	resolver->frames = frames;
	resolver->serial = ++serials;
}

/* Returns the event's size, with the fields that it lacks as zeros. */
static size_t join(struct resolver *resolver, const struct event_type *type,
		   const struct ktr_records *event)
{
	size_t size = KTRACER_RECORD_SIZE;

	memset(resolver->joined, 0, type->size);
	memcpy(resolver->joined, event->records, size);
	for (size_t i = 1; i < event->count && size < KTRACER_EVENT_MAX; i++) {
		memcpy(resolver->joined + size, event->records[i].extension.payload,
		       KTRACER_EXTENSION_PAYLOAD);
		size += KTRACER_EXTENSION_PAYLOAD;
	}
	return size > type->size ? size : type->size;
}

static void split(struct resolver *resolver, size_t size, struct ktr_records *event)
{
	memset(resolver->resolved + size, 0, KTRACER_RECORD_SIZE);
	memcpy(resolver->records, resolver->resolved, KTRACER_RECORD_SIZE);
	*event = (struct ktr_records){ resolver->records, 1 };
	for (size_t at = KTRACER_RECORD_SIZE; at < size; at += KTRACER_EXTENSION_PAYLOAD) {
		struct ktracer_extension *extension = &resolver->records[event->count].extension;

		*extension = (struct ktracer_extension){ KTRACER_TYPE_EXTENSION,
							 event->count++,
							 size,
							 {} };
		memcpy(extension->payload, resolver->resolved + at, KTRACER_EXTENSION_PAYLOAD);
	}
}

static int number_site(struct resolver *resolver, const struct image *image, struct site *site)
{
	struct user_frame frame = { site->function, image->path, 0 };
	char name[NAME_MAX + sizeof("[]")];

	if (site->numbered_by == resolver->serial)
		return 0;
	site->numbered_by = resolver->serial;
	if (!site->function) {
		snprintf(name, sizeof(name), "[%s]", basename(image->path));
		frame.function = *image->path == '[' ? image->path : name;
		frame.address = site->address;
	}
	return frame_table_add(resolver->frames, &frame, &site->number);
}

static void load_politely(const struct resolver *resolver, struct image *image)
{
	const int nice = getpriority(PRIO_PROCESS, 0);

	setpriority(PRIO_PROCESS, 0, resolver->yielding_nice);
	image_load(image);
	setpriority(PRIO_PROCESS, 0, nice);
}

/* Returns how many of @numbers it has filled in, or -ENOMEM. */
static int walk(struct resolver *resolver, const struct ktracer_header *header,
		struct bytes registers, struct bytes memory, uint32_t *numbers)
{
	enum unwind_result result = UNWIND_CUT;
	struct unwind unwind;
	uint64_t time;
	int count = 0;

	if (resolver->mappings && !clock_convert(&resolver->clock, header->time, &time) &&
	    unwind_start(&unwind, registers.data, registers.size, memory.data, memory.size))
		result = UNWIND_MORE;
	while (result == UNWIND_MORE && count < RESOLVER_DEPTH_MAX) {
		uint64_t address = unwind_address(&unwind);
		const struct change *map;
		struct site *site;

		map = mappings_find(resolver->mappings, header->tid, time, address);
		if (!map)
			break;
		if (!map->image->is_loaded && resolver->can_yield)
			load_politely(resolver, map->image);
		site = image_find_site(map->image, address - map->start + map->offset);
		if (!site || number_site(resolver, map->image, site))
			return -ENOMEM;
		numbers[count++] = site->number;
		result = unwind_step(&unwind, map->image, site);
	}
	if (result != UNWIND_WHOLE)
		numbers[count++] = FRAME_CUT;
	return count;
}

/* Appends the content of a field to the resolved event, whose new size it returns. */
static size_t place(struct resolver *resolver, size_t size, const struct field *field,
		    struct bytes content)
{
	uint32_t location = 0;

	if (content.size && content.size <= KTRACER_EVENT_MAX - size) {
		location = content.size << 16 | size;
		memcpy(resolver->resolved + size, content.data, content.size);
		size += content.size;
	}
	memcpy(resolver->resolved + field->offset, &location, field->size);
	return size;
}

/*
 * If @event has a user stack, points it at resolved records, which last until the next call.
 * Returns 0 or -ENOMEM.
 */
int resolver_rewrite(struct resolver *resolver, struct ktr_records *event)
{
	const struct ktracer_header *header = &event->records->header;
	const struct event_type *type = type_table_find(resolver->types, header->type);
	uint32_t numbers[RESOLVER_DEPTH_MAX + 1];
	struct bytes frames, registers, memory;
	size_t size;
	int count;

	if (!type || !type_has(type, ROLE_USER_REGISTERS))
		return 0;
	size = join(resolver, type, event);
	field_locate(&type->roles[ROLE_FRAMES], resolver->joined, size, &frames);
	field_locate(&type->roles[ROLE_USER_REGISTERS], resolver->joined, size, &registers);
	field_locate(&type->roles[ROLE_USER_MEMORY], resolver->joined, size, &memory);
	if (!registers.size && !memory.size)
		return 0;
	count = walk(resolver, header, registers, memory, numbers);
	if (count < 0)
		return count;

	/* Only what is named here is copied, so no byte of the user's can stay behind. */
	memcpy(resolver->resolved, resolver->joined, type->size);
	size = (type->size + sizeof(uint64_t) - 1) / sizeof(uint64_t) * sizeof(uint64_t);
	memset(resolver->resolved + type->size, 0, size - type->size);
	size = place(resolver, size, &type->roles[ROLE_FRAMES], frames);
	size = place(resolver, size, &type->roles[ROLE_USER_REGISTERS], (struct bytes){});
	size = place(resolver, size, &type->roles[ROLE_USER_MEMORY], (struct bytes){});
	size = place(resolver, size, &type->roles[ROLE_USER_FRAMES],
		     (struct bytes){ (const char *)numbers, count * sizeof(*numbers) });
	split(resolver, size, event);
	return 0;
}
