#!/bin/sh
# Records tests/fixtures/gdb/ again: one run of the workers, sampled by gdb.
set -eu
tests=$(cd "$(dirname "$0")/.." && pwd)
work=$(mktemp -d)
trap 'rm -r "$work"' EXIT
cd "$work"
cp "$tests/programs/workers.c" .
gcc -O0 -g -pthread -fdebug-prefix-map="$work"=. workers.c -o workers
FIXTURES="$tests/fixtures/gdb" gdb -q -nx -batch -x "$tests/record/gdb_samples.py" ./workers >/dev/null
