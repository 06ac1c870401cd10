#!/usr/bin/env bash
# Records the perf and folded fixtures. Needs gcc, perf and inferno.
# shellcheck source=tests/record/workbench.sh
source "$(dirname "$0")/workbench.sh"
build_sorter

# record THREAD_NAME OPTION...
record() {
    perf record --quiet --no-buildid-cache "${@:2}" ./sorter 400 "$1" >/dev/null
}

# script NAME: the recording as text, and inferno's answer for it.
script() {
    perf script >"$fixtures/perf/$1.txt"
    inferno-collapse-perf "$fixtures/perf/$1.txt" >"$fixtures/perf/$1.inferno"
}

record pool -e cpu-clock -F 999 -g
script default
cp "$fixtures/perf/default.inferno" "$fixtures/folded/inferno.folded"

record "pool 7 [io]: 1" -e cpu-clock -F 999 -g
perf script -F +pid,+misc --ns --show-task-events --show-mmap-events >"$fixtures/perf/side-band.txt"
perf script -F comm,tid,ip,sym >"$fixtures/perf/few-fields.txt"
perf script -F ip,sym,dso >"$fixtures/perf/frames-only.txt"
perf script -F +srcline >"$fixtures/perf/source-lines.txt"
perf script --hide-call-graph >"$fixtures/perf/no-stacks.txt"
perf script --hide-call-graph -F comm,tid,ip,sym >"$fixtures/perf/bare.txt"

record pool -e cpu-clock -F 499 --call-graph dwarf --sample-cpu
script inlined

record pool -e cpu-clock/freq=499/ -e page-faults/period=8/ -g
perf script >"$fixtures/perf/two-events.txt"

record pool -e sched:sched_process_exit -e syscalls:sys_enter_mmap -g
perf script >"$fixtures/perf/tracepoints.txt"
