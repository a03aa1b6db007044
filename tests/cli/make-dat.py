#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0-only
"""Writes a trace.dat of version 6, for any byte order and size of long, from a script on stdin.

    TIME CPU TID EVENT [FIELD=VALUE]...   an event; lists have commas, and _ in text is a space
    lost CPU COUNT                        a loss before that CPU's next event; -1 is uncounted
    stat CPU KEY COUNT                    one of that CPU's counters, with _ for a space
    buffer NAME                           what follows belongs to this instance
"""
import argparse
import struct
import sys
from collections.abc import Iterator
from typing import Literal

# Its time, its data, and the loss before it.
Event = tuple[int, bytes, int]
Buffer = dict[int, list[Event]]

PAGE = 4096
STATES = '__print_flags(REC->prev_state & 1023, "|", { 1, "S" }, { 2, "D" }, { 64, "x" })'
WAKE = "char comm[16]; int pid; int target_cpu"
EVENTS: dict[str, tuple[str, ...]] = {
    "function": ("ftrace", "unsigned long ip; unsigned long parent_ip"),
    "funcgraph_exit": ("ftrace", "unsigned long func; u64 calltime; u64 rettime"),
    "kernel_stack": ("ftrace", "int size; unsigned long caller[2]"),
    "print": ("ftrace", "unsigned long ip; char buf[0]"),
    "bprint": ("ftrace", "unsigned long ip; const char * fmt; u32 buf[0]"),
    "sched_switch": ("sched", "char prev_comm[16]; int prev_pid; long prev_state; "
                     "char next_comm[16]; int next_pid", '"%s", ' + STATES),
    "sched_waking": ("sched", WAKE),
    "sched_wakeup": ("sched", WAKE),
    "sched_wakeup_new": ("sched", WAKE),
    "sched_process_exec": ("sched", "int pid; int old_pid; char filename[32]"),
    "sys_enter": ("raw_syscalls", "long id; unsigned long args[6]"),
    "sys_exit": ("raw_syscalls", "long id; long ret"),
    "sys_enter_read": ("syscalls", "int __syscall_nr; long fd; long buf; long count"),
    "sys_exit_read": ("syscalls", "int __syscall_nr; long ret"),
    "rcu_utilization": ("rcu", "const char * s", '"%s", REC->s'),
    "mm_page_alloc": ("kmem", "unsigned long pfn; int order; int gfp_flags"),
}
COMMON = "unsigned short common_type; unsigned char common_flags; " \
         "unsigned char common_preempt_count; int common_pid"
SYMBOLS = "c0001000 T vfs_read\nc0002000 T ksys_read\nc0003000 T _etext\n"
STRINGS = '0xc0100000 : "depth %d\\n"\n0xc0100010 : "Start context switch"\n'

parser = argparse.ArgumentParser(description=__doc__,
                                 formatter_class=argparse.RawDescriptionHelpFormatter)
parser.add_argument("--big-endian", action="store_true")
parser.add_argument("--long", type=int, default=8)
parser.add_argument("--machine", default="x86_64")
parser.add_argument("--clock", default="mono")
parser.add_argument("--cpus", type=int, default=2)
parser.add_argument("--repeat", type=int, default=1, help="copies of each CPU's pages")
parser.add_argument("--last-boot", help="the text of last_boot_info")
parser.add_argument("--print", help="the print format of rcu_utilization")
options = parser.parse_args()
order: Literal["big", "little"] = "big" if options.big_endian else "little"
if options.print:
    EVENTS["rcu_utilization"] = (*EVENTS["rcu_utilization"][:2], options.print)


def number(value: int, size: int) -> bytes:
    return (value % (1 << 8 * size)).to_bytes(size, order)


def sized(text: str | bytes, size: int) -> bytes:
    data = text.encode() if isinstance(text, str) else text
    return number(len(data), size) + data


def layout(declarations: str) -> Iterator[tuple[str, str, int, int, int | None]]:
    """Yields each field's declaration, name, offset, width and count; None if it is no array."""
    offset = 0
    for declaration in declarations.split("; "):
        kind, name = declaration.rsplit(" ", 1)
        name, _, count = name.rstrip("]").partition("[")
        width = {"char": 1, "short": 2, "int": 4, "u32": 4, "u64": 8}.get(kind.split()[-1],
                                                                          options.long)
        offset += -offset % width
        yield declaration, name, offset, width, int(count) if count else None
        offset += width * int(count or 1)


def format_of(name: str) -> str:
    _, fields, *printing = EVENTS[name]
    text = f"name: {name}\nID: {list(EVENTS).index(name) + 1}\nformat:\n"
    for declaration, field, offset, width, count in layout(COMMON + "; " + fields):
        is_signed = declaration.split()[0] in ("int", "long")
        text += f"\tfield:{declaration};\toffset:{offset};"
        text += f"\tsize:{width * (1 if count is None else count)};\tsigned:{is_signed:d};\n"
        text += "\n" * (field == "common_pid")
    # Old kernels have no brackets here.
    text = text.replace("char buf[0]", "char buf" if options.long == 4 else "char buf[]")
    return text + "\nprint fmt: " + (printing[0] if printing else '"%d", REC->common_pid') + "\n"


def encode(tid: str, name: str, values: dict[str, str], junk: bytes) -> bytes:
    """The kernel leaves junk in the holes between fields, and after the end of a string."""
    values.update(common_type=str(list(EVENTS).index(name) + 1), common_pid=tid)
    data = b""
    for declaration, field, offset, width, count in layout(COMMON + "; " + EVENTS[name][1]):
        value = values.get(field, "0")
        if declaration.startswith("char"):
            content = value.replace("_", " ").encode() + b"\n" * (not count) + b"\0"
            content = content.ljust(count or 0, junk)
        else:
            content = b"".join(number(int(each, 0), width) for each in value.split(","))
            content = content.ljust(width * (count or 1), b"\0")
        data = data.ljust(offset, junk) + content
    return data + junk * (-len(data) % 4)


def entry(kind: int, delta: int) -> bytes:
    return number(kind << 27 | delta if options.big_endian else delta << 5 | kind, 4)


def pages(events: list[Event]) -> bytes:
    result, body, start, last, flags = b"", b"", 0, 0, 0
    for time, data, lost in events + [(0, b"", -1)]:
        if body and (lost or len(body) + len(data) > PAGE - 64 or not 0 <= time - last < 1 << 27):
            commit = len(body) | (flags != 0) << 31 | (flags > 0) << 30
            page = number(start, 8) + number(commit, options.long) + body
            result += (page + number(max(flags, 0), options.long)).ljust(PAGE, b"\0")
            body = b""
        if not body:
            start, last, flags = time, time, lost
        if data:
            body += entry(len(data) // 4, time - last) + data
        last = time
    return result * int(options.repeat)


def read_script() -> tuple[dict[str, Buffer], list[str]]:
    buffers: dict[str, Buffer] = {"": {}}
    losses: dict[str, int] = {}
    stats, name = [], ""
    for words in map(str.split, sys.stdin):
        if words[0] == "buffer":
            name = words[1]
            buffers[name] = {}
            stats.append(f"\nBuffer: {name}\n\n")
        elif words[0] == "lost":
            losses[words[1]] = int(words[2])
        elif words[0] == "stat":
            stats.append(f"CPU: {words[1]}\n{words[2].replace('_', ' ')}: {words[3]}\n")
        else:
            values = dict(word.split("=", 1) for word in words[4:])
            data = encode(words[2], words[3], values, bytes([len(buffers)]))
            event = (int(words[0]), data, losses.pop(words[1], 0))
            buffers[name].setdefault(int(words[1]), []).append(event)
    return buffers, stats


def header() -> bytes:
    systems: dict[str, list[bytes]] = {}
    for name, (system, *_) in EVENTS.items():
        systems.setdefault(system, []).append(sized(format_of(name), 8))
    lists = {system: number(len(each), 4) + b"".join(each) for system, each in systems.items()}
    page = "\tfield: u64 timestamp;\toffset:0;\tsize:8;\tsigned:0;\n" \
           f"\tfield: local_t commit;\toffset:8;\tsize:{options.long};\tsigned:1;\n" \
           f"\tfield: char data;\toffset:{8 + options.long};\tsize:4080;\tsigned:1;\n"
    data = b"\x17\x08\x44tracing6\0" + struct.pack("BB", options.big_endian, options.long)
    data += number(PAGE, 4) + b"header_page\0" + sized(page, 8) + b"header_event\0" + sized("#", 8)
    data += lists.pop("ftrace") + number(len(lists), 4)
    data += b"".join(system.encode() + b"\0" + each for system, each in lists.items())
    data += sized(SYMBOLS, 4) + sized(STRINGS, 4) + sized("5 five\n6 six\n7 <...>\n", 8)
    return data + number(options.cpus, 4)


def flyrecord(offset: int, cpus: Buffer) -> bytes:
    """A buffer's table of CPUs, its clock and its pages, for this place in the file."""
    parts = [pages(cpus.get(cpu, [])) for cpu in range(options.cpus)]
    clock = sized(f"uptime [{options.clock}]\n", 8)
    room = 10 + 16 * len(parts) + len(clock)
    room += -(offset + room) % PAGE
    table, at = b"flyrecord\0", offset + room
    for part in parts:
        table += number(at, 8) + number(len(part), 8)
        at += len(part)
    return (table + clock).ljust(room, b"\0") + b"".join(parts)


def main() -> None:
    buffers, stats = read_script()
    start = header() + b"options  \0" + number(4, 2) + sized("", 4)
    start += number(5, 2) + sized(f"Linux host 4.4.0 {options.machine}\0", 4)
    start += b"".join(number(2, 2) + sized(text + "\0", 4) for text in stats)
    if options.last_boot:
        start += number(24, 2) + sized(f"boot\0{options.last_boot}\n\0", 4)
    offset = len(start) + sum(15 + len(name) for name in buffers if name) + 2
    rest = b""
    for name, cpus in buffers.items():
        if name:
            place = number(offset + len(rest), 8)
            start += number(3, 2) + sized(place + name.encode() + b"\0", 4)
        rest += flyrecord(offset + len(rest), cpus)
    sys.stdout.buffer.write(start + number(0, 2) + rest)


main()
