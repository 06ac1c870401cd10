#!/bin/sh
# Records tests/fixtures/gprof/ again: one run of the calculator, printed in each layout.
set -eu
tests=$(cd "$(dirname "$0")/.." && pwd)
work=$(mktemp -d)
trap 'rm -r "$work"' EXIT
cd "$work"
cp "$tests/programs/calculator.cpp" .
g++ -O0 -g -pg -fdebug-prefix-map="$work"=. calculator.cpp -o calculator
./calculator >/dev/null

report() {
    name=$1
    shift
    gprof -b "$@" calculator gmon.out >"$tests/fixtures/gprof/$name.txt"
}
report full
report flat-only -p
report graph-only -q
report unused-functions -z
report file-names --inline-file-names
report lines -l
report bsd -T
report filtered -p -q_Z5powerdi
