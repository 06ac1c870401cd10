#!/usr/bin/env bash
# Records the perf.data fixtures, each with perf's own answer. Needs gcc, perf, gcc-aarch64-linux-gnu and qemu-user.
# shellcheck source=tests/record/workbench.sh
source "$(dirname "$0")/workbench.sh"
out=$fixtures/perf-data
mkdir -p "$out"

gcc -O1 -g -fno-omit-frame-pointer painter.c -o painter
gcc -O1 -g -fPIC -shared plugin.c -o plugin.so
gcc -O2 -g painter.c -o painter-optimised
objcopy --only-keep-debug painter painter.debug
objcopy --strip-all --add-gnu-debuglink=painter.debug painter painter-stripped
cp painter painter.debug painter-stripped painter-optimised plugin.so "$out"

# Copies a recording to the fixtures, without the name of this machine.
scrub() { name=$(hostname) perl -0777 -pe 's/\0\0\0\K\Q$ENV{name}\E\0/"x" x length($ENV{name}) . "\0"/ge' "$1" >"$out/$1"; }

# record NAME ARGUMENT...
record() {
    perf record --quiet --no-buildid-cache --output "$1.data" "${@:2}" >/dev/null
    perf script --input "$1.data" --no-inline -F comm,tid,period,event,ip,sym,dso >"$out/$1.script"
    scrub "$1.data"
}

record frame-pointers -e cpu-clock:u -F 499 -g ./painter ./plugin.so
record dwarf -z -e cpu-clock:u -F 299 --call-graph dwarf,1024 ./painter-optimised
record two-events -e cpu-clock:u -e page-faults/period=4/u -F 499 ./painter
record group -e '{cpu-clock,page-faults}:Su' -F 499 ./painter

perf record --quiet -e cpu-clock:u -F 499 -g --output - ./painter >pipe.data
perf script --input pipe.data --no-inline -F comm,tid,period,event,ip,sym,dso >"$out/pipe.script"
scrub pipe.data

aarch64-linux-gnu-gcc -O2 -fomit-frame-pointer -no-pie -Wl,-z,max-page-size=4096 snapshot.c -o "$out/snapshot"
qemu-aarch64 -L /usr/aarch64-linux-gnu "$out/snapshot" >"$out/snapshot.state"
