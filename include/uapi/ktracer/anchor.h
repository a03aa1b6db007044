/* SPDX-License-Identifier: GPL-2.0-only WITH Linux-syscall-note */
/*
 * How to find an instance in a memory dump, with no page tables and no debug information.
 *
 * A frame is a physical address divided by KTRACER_PAGE_SIZE. An anchor is a page that starts with
 * the magic and holds its own frame, which a copy of it would not. It is wiped before it is freed.
 *
 * A reboot wipes nothing. Page tables tell the running kernel's recorder from an earlier one: only
 * its witness holds its nonce.
 */
#ifndef _UAPI_KTRACER_ANCHOR_H
#define _UAPI_KTRACER_ANCHOR_H

#include <linux/types.h>

#define KTRACER_PAGE_SIZE 4096
#define KTRACER_ANCHOR_MAGIC 0x726f68636e61746bULL /* "ktanchor" */
#define KTRACER_INDEX_FRAMES (KTRACER_PAGE_SIZE / 8 - 1)

/**
 * struct ktracer_index - one page of the list of an area's frames
 * @next: the frame of the next index page, or 0
 * @frames: the area's pages, in order
 */
struct ktracer_index {
	__u64 next;
	__u64 frames[KTRACER_INDEX_FRAMES];
};

/**
 * struct ktracer_area - bytes that are scattered over pages
 * @index: the frame of the first index page
 * @size: bytes; 0 if there is no such area
 */
struct ktracer_area {
	__u64 index;
	__u64 size;
};

/**
 * struct ktracer_anchor_ring - where one CPU's ring is
 * @state: the physical address of its struct ktracer_ring_state; 0 if there is no such CPU
 * @records: its records; absent if the CPU has never been online
 */
struct ktracer_anchor_ring {
	__u64 state;
	struct ktracer_area records;
};

/**
 * struct ktracer_anchor - the root of an instance
 * @magic: KTRACER_ANCHOR_MAGIC
 * @frame: the frame of this page
 * @nonce: the instance's number, as in its status
 * @abi: KTRACER_ABI
 * @task_size: bytes from one entry of @tasks to the next
 * @rings: a struct ktracer_anchor_ring for each CPU number
 * @status: text like the status file, as of the last change of settings, ended by a NUL
 * @formats: text like the formats file, ended by a NUL
 * @syscalls: text like the syscalls file, ended by a NUL
 * @clock: struct ktracer_clock_point, for as long as the cycles rise
 * @tasks: entries that each start with a struct ktracer_task
 * @history: struct ktracer_task, of past names
 * @symbols: text like the symbols file, ended by a NUL
 * @recorder_since: when it became the flight recorder, in ns of CLOCK_REALTIME; 0 if it has not
 * @witness: the virtual address of a __u64 that holds the flight recorder's nonce
 * @vmcoreinfo: the physical address of the kernel's VMCOREINFO note, or 0
 * @module: the virtual address of a node in the kernel's list of modules, or 0
 * @module_symbols: bytes from such a node to its module's pointer to a struct mod_kallsyms
 */
struct ktracer_anchor {
	__u64 magic;
	__u64 frame;
	__u64 nonce;
	__u32 abi;
	__u32 task_size;
	struct ktracer_area rings;
	struct ktracer_area status;
	struct ktracer_area formats;
	struct ktracer_area syscalls;
	struct ktracer_area clock;
	struct ktracer_area tasks;
	struct ktracer_area history;
	struct ktracer_area symbols;
	__u64 recorder_since;
	__u64 witness;
	__u64 vmcoreinfo;
	__u64 module;
	__u64 module_symbols;
};

#endif
