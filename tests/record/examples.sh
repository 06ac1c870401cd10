#!/usr/bin/env bash
# Records the page's examples in www/examples/ again.
# shellcheck source=tests/record/workbench.sh
source "$(dirname "$0")/workbench.sh"
examples=$tests/../www/examples
cp "$examples/planner.cpp" .

record_planner() {
  local report=$1
  shift
  g++ -std=c++17 -O1 -g1 -pg -ffile-prefix-map="$PWD"=. "$@" planner.cpp -o planner
  ./planner >/dev/null
  gprof -b planner gmon.out >"$examples/$report"
}
record_planner planner-fixed.txt -DUSE_HEAP
record_planner planner.txt
cp planner "$examples/planner"
chmod -x "$examples/planner"
cp gmon.out "$examples/planner.gmon"

g++ -std=c++17 -O0 -g -pthread -ffile-prefix-map="$PWD"=. kv_server.cpp -o kv_server
{
  printf 'set print frame-arguments presence\nset print thread-events off\nset debuginfod enabled off\nstart\n'
  for _ in $(seq 300); do
    printf 'shell (sleep 0.02; pkill -INT -x kv_server) &\ncontinue\nthread apply all bt\n'
  done
} >commands
gdb -q -nx -batch -x commands ./kv_server 2>/dev/null | grep -E '^(#[0-9]|Thread [0-9]+ \(|$)' |
  gzip -9n >"$examples/server.txt.gz"
