#!/usr/bin/env bash
# Records planted.c with gprof, perf and callgrind. It needs gcc, gprof, perf and valgrind.
# shellcheck source=tests/record/workbench.sh
source "$(dirname "$0")/workbench.sh"
gmon=$fixtures/gmon
fixtures=$fixtures/planted
mkdir -p "$fixtures"

flags=(-O0 -fno-omit-frame-pointer)
gcc "${flags[@]}" -pg planted.c -o planted
gcc "${flags[@]}" planted.c -o plain
gcc -O2 -fomit-frame-pointer planted.c -o frameless
cp planted "$gmon"

record_perf() {
  perf record --quiet -e cpu-clock -F 999 -g -o perf.data "$@"
  perf script -i perf.data | gzip -n
}

for variant in base slow spread; do
  for run in 1 2 3; do
    ./planted "$variant" 100000
    cp gmon.out "$gmon/planted-$variant-$run.gmon"
    gprof --brief planted gmon.out | gzip -n >"$fixtures/$variant-$run.gprof.gz"
    record_perf ./plain "$variant" 20000 >"$fixtures/$variant-$run.perf.gz"
  done
  valgrind --quiet --tool=callgrind --callgrind-out-file=callgrind.out ./plain "$variant" 1000
  gzip -n <callgrind.out >"$fixtures/$variant-1.callgrind.gz"
done
record_perf ./frameless base 50000 >"$fixtures/no-frame-pointers.perf.gz"

# This takes about a minute.
gcc -O0 -pg wrapped.c -o wrapped
./wrapped
cp wrapped "$gmon"
cp gmon.out "$gmon/wrapped.gmon"
