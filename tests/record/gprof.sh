#!/usr/bin/env bash
# Records tests/fixtures/gprof/ again: one run of the calculator, printed in each layout.
# shellcheck source=tests/record/workbench.sh
source "$(dirname "$0")/workbench.sh"
g++ -O0 -g -pg -fdebug-prefix-map="$PWD"=. calculator.cpp -o calculator
./calculator >/dev/null

report() {
    name=$1
    shift
    gprof -b "$@" calculator gmon.out >"$fixtures/gprof/$name.txt"
}
report full
report flat-only -p
report graph-only -q
report unused-functions -z
report file-names --inline-file-names
report lines -l
report bsd -T
report filtered -p -q_Z5powerdi
