"""Runs inside gdb: samples the program, and writes the same samples in every form that is read.

The backtraces are gdb's own output. The other files imitate the layouts of gdbpmp, the first
gdbprof and pt-pmp, so that none of those tools is needed.
"""

import os
import pickle
import signal
import sys
import threading
import types
from collections import Counter
from pathlib import Path

import gdb

SAMPLES = 40
FIXTURES = Path(os.environ["FIXTURES"])


class GDBThread:
    __module__ = "gdbtypes"

    def __init__(self, thread):
        self.name, self.num, self.ptid = thread.name, thread.num, thread.ptid
        self.function = GDBFunction(None)


class GDBFunction:
    __module__ = "gdbtypes"

    def __init__(self, name):
        self.name, self.indent, self.subfunctions, self.count = name, 2, [], 0


def add(node, names):
    for name in names:
        if all(callee.name != name for callee in node.subfunctions):
            node.subfunctions.append(GDBFunction(name))
        node = next(callee for callee in node.subfunctions if callee.name == name)
    node.count += 1


def total(node):
    return node.count + sum(map(total, node.subfunctions))


def draw(node, prefix, indent, width):
    rows = [(total(callee), callee.name or "???", callee) for callee in node.subfunctions]
    rows.sort(key=lambda row: row[:2], reverse=True)
    for position, (samples, name, callee) in enumerate(rows, 1):
        start = f"{prefix}+ {100 * samples / SAMPLES:.2f}% "
        room = width - len(start)
        for at in range(0, len(name), room):
            yield (prefix.ljust(len(start)) if at else start) + name[at : at + room]
        cell = "|" if position < len(rows) else ""
        yield from draw(callee, prefix + cell.ljust(indent), indent, width)


def write_trees(name, roots, indent, width=1000):
    lines = []
    for number, root in sorted(roots.items()):
        lines += ["", f"Thread: {number} ({threads[number].name}) - {SAMPLES} samples ", ""]
        lines += draw(root, "", indent, width)
    write(name, lines)


def write(name, lines):
    (FIXTURES / name).write_text("\n".join(lines) + "\n")


def stack_of(thread):
    thread.switch()
    frame = gdb.newest_frame()
    while frame:
        yield frame.name()
        frame = frame.older()


threads, inverted, stacks, dumps = {}, {}, Counter(), []
gdb.execute("start")
for _ in range(SAMPLES):
    threading.Timer(0.1, os.kill, [gdb.selected_inferior().pid, signal.SIGINT]).start()
    gdb.execute("continue")
    dumps.append(gdb.execute("thread apply all bt", to_string=True))
    for thread in gdb.selected_inferior().threads():
        stack = list(stack_of(thread))
        add(threads.setdefault(thread.num, GDBThread(thread)).function, reversed(stack))
        add(inverted.setdefault(thread.num, GDBFunction(None)), [*stack, None])
        stacks[tuple(stack)] += 1
gdb.execute("kill")

upright = {number: thread.function for number, thread in threads.items()}
write("backtraces.txt", dumps)
write_trees("tree.txt", upright, indent=2)
write_trees("tree-wrapped.txt", upright, indent=1, width=50)
write_trees("tree-inverted.txt", inverted, indent=2)
chains = [f"{count}\t{'->'.join(map(str, stack))}" for stack, count in stacks.most_common()]
write("chains.txt", [f"Profiling complete with {sum(stacks.values())} samples.", *chains])
summary = [f"{n:7} {','.join(name or '??' for name in stack)}" for stack, n in stacks.most_common()]
write("pt-pmp.txt", summary)

sys.modules["gdbtypes"] = types.SimpleNamespace(GDBThread=GDBThread, GDBFunction=GDBFunction)
for protocol in (2, 5):
    (FIXTURES / f"saved-protocol-{protocol}.gdbpmp").write_bytes(pickle.dumps(threads, protocol))
