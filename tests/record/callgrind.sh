#!/usr/bin/env bash
# Records the callgrind fixtures. Needs gcc and valgrind.
# shellcheck source=tests/record/workbench.sh
source "$(dirname "$0")/workbench.sh"
build_sorter

# record NAME OPTION...: leaves out the loader's work, which would be most of the file.
record() {
    valgrind --quiet --tool=callgrind --callgrind-out-file="$fixtures/callgrind/$1.out" \
        --toggle-collect=main --toggle-collect=worker "${@:2}" ./sorter 2 pool >/dev/null
}

# annotate NAME: callgrind_annotate's answer.
annotate() {
    (cd / && callgrind_annotate --threshold=100 --auto=no --show-percs=no \
        "$fixtures/callgrind/$1.out") | grep -E '^ *[0-9][0-9,]* ' >"$fixtures/callgrind/$1.annotate"
}

export LD_BIND_NOW=1
record default
annotate default
record instructions --dump-instr=yes --collect-jumps=yes --cache-sim=yes
annotate instructions
record uncompressed --compress-strings=no --compress-pos=no --separate-recs=1
annotate uncompressed
record parts --combine-dumps=yes --separate-threads=yes --dump-after=sort_numbers
