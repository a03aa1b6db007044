/* SPDX-License-Identifier: GPL-2.0-only */
/* What reading and writing a trace.dat share of its bytes. */
#ifndef SOURCE_DAT_LAYOUT_H
#define SOURCE_DAT_LAYOUT_H

#define DAT_MAGIC "\x17\x08\x44tracing"

/* Every event starts with its ID, flags, preempt count and tid. */
#define DAT_COMMON_SIZE 8
#define DAT_COMMON_FIELDS                                                              \
	"\tfield:unsigned short common_type;\toffset:0;\tsize:2;\tsigned:0;\n"         \
	"\tfield:unsigned char common_flags;\toffset:2;\tsize:1;\tsigned:0;\n"         \
	"\tfield:unsigned char common_preempt_count;\toffset:3;\tsize:1;\tsigned:0;\n" \
	"\tfield:int common_pid;\toffset:4;\tsize:4;\tsigned:1;\n"

/* The last six also name the sections that they point to. */
enum dat_option {
	OPTION_DONE = 0,
	OPTION_DATE = 1,
	OPTION_CPUSTAT = 2,
	OPTION_BUFFER = 3,
	OPTION_TRACECLOCK = 4,
	OPTION_UNAME = 5,
	OPTION_CPUCOUNT = 8,
	OPTION_TSC2NSEC = 14,
	OPTION_BUFFER_TEXT = 22,
	OPTION_LAST_BOOT = 24,
	OPTION_HEADER_INFO = 16,
	OPTION_FTRACE_EVENTS = 17,
	OPTION_EVENT_FORMATS = 18,
	OPTION_KALLSYMS = 19,
	OPTION_PRINTK = 20,
	OPTION_CMDLINES = 21,
};

#endif
