#!/usr/bin/env bash
# Records tests/fixtures/backtraces/ again. Needs elfutils, lldb and a JDK, and leave to attach to a process.
# shellcheck source=tests/record/workbench.sh
source "$(dirname "$0")/workbench.sh"
out=$fixtures/backtraces
mkdir -p "$out"

gcc -O0 -g -pthread workers.c -o workers
./workers &
sleep 0.3
for _ in 1 2 3; do eu-stack -v -p $!; done >"$out/eu-stack.txt"
for _ in 1 2 3; do lldb -b -p $! -o 'thread backtrace all' 2>/dev/null; done >"$out/lldb.txt"
kill $!

javac Counter.java
java Counter &
sleep 1
for _ in 1 2 3; do jstack -l $!; done >"$out/jstack.txt"
kill $!
