#!/usr/bin/env bash
# Records tests/fixtures/gdb/ again: one run of the workers, sampled by gdb.
# shellcheck source=tests/record/workbench.sh
source "$(dirname "$0")/workbench.sh"
gcc -O0 -g -pthread -fdebug-prefix-map="$PWD"=. workers.c -o workers
FIXTURES="$fixtures/gdb" gdb -q -nx -batch -x "$tests/record/gdb_samples.py" ./workers >/dev/null
