#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0-only
"""Usage: perfetto-tables.py FILE [TABLE...]

Prints what a Perfetto trace holds, as lines that start with one of these:

  slice TRACK START END DEPTH NAME [KEY=VALUE...]     an instant's END is "-", an open one's "?"
  cpu CPU START END TID STATE
  state TID START END STATE [WAKER]
  counter NAME TIME VALUE
  thread TID PID NAME PROCESS
  loss CPU

It shares nothing with the exporter: its numbers are those of Perfetto's schema, and it follows the
rules by which Perfetto imports. It fails on what that would count as an error, or draw wrongly.
"""
import struct
import sys
from collections.abc import Iterator
from operator import itemgetter
from typing import Any

# Without a schema, only a field's number tells its type.
Message = dict[int, Any]
Row = list[Any]

STATES = {0: "R", 0x100: "R+", 0x200: "unknown", **{1 << i: c for i, c in enumerate("SDTtXZPI")}}


def varint(data: bytes, at: int) -> tuple[int, int]:
    value = shift = 0
    while data[at] & 128:
        value |= (data[at] & 127) << shift
        shift += 7
        at += 1
    return value | data[at] << shift, at + 1


def fields(data: bytes) -> Iterator[tuple[int, Any]]:
    value: Any
    at = 0
    while at < len(data):
        tag, at = varint(data, at)
        if tag & 7 == 1:
            value, at = struct.unpack_from("<d", data, at)[0], at + 8
        else:
            value, at = varint(data, at)
        if tag & 7 == 2:
            value, at = data[at:at + value], at + value
        assert tag & 7 <= 2 and at <= len(data), "a broken field"
        yield tag >> 3, value


def message(data: bytes) -> Message:
    return dict(fields(data))


def annotation(data: bytes) -> str:
    item = message(data)
    if 6 in item:
        value = item[6].decode()
    elif 4 in item:
        value = item[4] - (item[4] >> 63 << 64)
    else:
        value = hex(item[7]) if 7 in item else item[3]
    return f"{item[10].decode()}={value}"


class Thread:
    def __init__(self, tid: int) -> None:
        self.tid, self.name, self.process, self.track = tid, "?", "-", ""
        self.pid: int | None = None
        self.state: Row = []


class Trace:
    def __init__(self) -> None:
        self.rows: list[Row] = []
        self.threads: list[Thread] = []
        self.live: dict[int, Thread] = {}
        self.descriptors: dict[int, Message] = {}
        self.tracks: dict[int, str] = {}
        self.stacks: dict[int, list[Row]] = {}
        self.cpus: dict[int, Row] = {}
        self.version: list[int] = []

    def add(self, *row: object) -> Row:
        self.rows.append(list(row))
        return self.rows[-1]

    def thread(self, tid: int) -> Thread:
        if tid not in self.live:
            self.live[tid] = Thread(tid)
            self.threads.append(self.live[tid])
        return self.live[tid]

    def join(self, tid: int, pid: int) -> Thread:
        thread = self.thread(tid)
        assert thread.pid in (None, pid), f"thread {tid} changes its process"
        thread.pid = pid
        return thread

    def track(self, uuid: int) -> str:
        if uuid not in self.tracks:
            track = self.descriptors[uuid]
            if 4 in track:
                thread = self.join(message(track[4])[2], message(track[4])[1])
                assert not thread.track, f"thread {thread.tid} has two tracks"
                thread.track = self.tracks[uuid] = str(thread.tid)
            else:
                parent = self.track(track[5]) + "/" if 5 in track else ""
                self.tracks[uuid] = parent + track[2].decode().replace(" ", "_")
        return self.tracks[uuid]

    def track_event(self, time: int, data: bytes) -> None:
        event = message(data)
        track, stack = self.track(event[11]), self.stacks.setdefault(event[11], [])
        details = [annotation(value) for number, value in fields(data) if number == 4]
        assert (event[9] == 4) == (8 in self.descriptors[event[11]]), "the wrong kind of track"
        if event[9] == 4:
            self.add("counter", track, time, f"{event[44]:g}")
        elif event[9] == 2:
            stack[-1][3] = time
            stack.pop().extend(details)
        else:
            row = self.add("slice", track, time, "?" if event[9] == 1 else "-", len(stack),
                           event[23].decode(), *details)
            stack.extend([row] if event[9] == 1 else [])

    def enter(self, time: int, tid: int, *state: object) -> None:
        thread = self.thread(tid)
        if thread.state:
            thread.state[3] = time
        thread.state = self.add("state", tid, time, "?", *state)

    def switch(self, time: int, cpu: int, switch: Message) -> None:
        prev, state, following = switch[2], STATES[switch[4]], switch[6]
        assert self.version >= [4, 15], "the states would be read as another kernel's"
        if cpu in self.cpus:
            assert self.cpus[cpu][4] == prev, f"{time}: CPU {cpu} was not running {prev}"
            self.cpus[cpu][3::2] = time, state
        self.cpus[cpu] = self.add("cpu", cpu, time, "?", following, "-")
        if prev:
            assert self.thread(prev).state[4] == "Running", f"{time}: {prev} was not running"
            self.enter(time, prev, state)
        if following:
            self.enter(time, following, "Running")

    def ftrace(self, time: int, cpu: int, event: Message) -> None:
        if 4 in event:
            self.switch(time, cpu, message(event[4]))
        elif 20 in event:
            thread = self.thread(message(event[20])[2])
            if not thread.state or thread.state[4] not in ("R", "Running"):
                self.enter(time, thread.tid, "R", event[2])
        elif 240 in event:
            del self.live[message(event[240])[2]]
        elif 11 in event or 13 in event:
            level = message(event.get(11) or event[13])
            self.add("counter", f"cpu{'freq' if 11 in event else 'idle'}{level[2]}", time, level[1])
        else:
            assert 17 in event or 114 in event, "an unknown event"

    def names(self, time: int, tree: Message) -> None:
        member = message(tree[2])
        thread = self.join(member[1], member[3])
        thread.name = member.get(2, b"?").decode()
        if 1 in tree:
            words = [value.decode() for number, value in fields(tree[1]) if number == 3]
            name = words[0] if len(words) > 1 else words[0].split(" ")[0]
            self.thread(message(tree[1])[1]).process = name

    def packet(self, packet: Message) -> tuple[Any, ...] | None:
        """Returns what is to be done at a time, if anything."""
        assert packet[10], "no sequence"
        if 45 in packet:
            names = message(message(packet[45])[1])
            assert names[1] == b"Linux"
            self.version = [int(part) for part in names[3].split(b".")[:2]]
        elif 60 in packet:
            assert message(packet[60])[1] not in self.descriptors, "a uuid is used twice"
            self.descriptors[message(packet[60])[1]] = message(packet[60])
        elif 11 in packet:
            return packet[8], self.track_event, packet[11]
        elif 2 in packet:
            return packet[8], self.names, message(packet[2])
        elif message(packet[1]).get(3):
            self.add("loss", message(packet[1])[1])
        else:
            event = message(message(packet[1])[2])
            return event[1], self.ftrace, message(packet[1])[1], event
        return None


def main(path: str, *tables: str) -> None:
    trace = Trace()
    with open(path, "rb") as file:
        steps = [trace.packet(message(value)) for _, value in fields(file.read())]
    for time, step, *arguments in sorted((step for step in steps if step), key=itemgetter(0)):
        step(time, *arguments)
    for thread in trace.threads:
        trace.add("thread", thread.tid, thread.pid, thread.name, thread.process)
    for row in sorted(trace.rows, key=itemgetter(0, 1)):
        if row[0] in tables or not tables:
            print(*row)


if __name__ == "__main__":
    main(*sys.argv[1:])
