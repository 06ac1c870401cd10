#!/usr/bin/env bash
# Records the fixtures of the other profilers again. Needs perf, xsltproc, Austin 3, node and gperftools.
# shellcheck source=tests/record/workbench.sh
source "$(dirname "$0")/workbench.sh"
mkdir -p "$fixtures"/{perf-report,xsltproc,austin,trace}

# perf's reports of the recordings whose stacks are known.
cp "$fixtures"/perf-data/{painter,plugin.so,frame-pointers.data,two-events.data} .
report() { perf report --stdio --force --input "$2.data" "${@:3}" 2>/dev/null >"$fixtures/perf-report/$1.txt"; }
report children frame-pointers
report callee frame-pointers --no-children -n
report fractal frame-pointers --no-children -g fractal,0.5,caller
report flat frame-pointers --no-children -g flat
report folded frame-pointers --no-children -g folded,0,caller,count
report two-events two-events

{ echo '<shelf>' && seq -f '<item n="%g"/>' 900 && echo '</shelf>'; } >shelf.xml
xsltproc --profile shelves.xsl shelf.xml 2>"$fixtures/xsltproc/shelves.txt" >/dev/null

austin -i 20ms -o "$fixtures/austin/squares.txt" /usr/bin/python3 squares.py >/dev/null 2>&1

node --cpu-prof --trace-event-categories disabled-by-default-v8.cpu_profiler --trace-event-file-pattern trace.json words.js >/dev/null
gzip -9n <trace.json >"$fixtures/trace/node.json.gz"

CPUPROFILE=$fixtures/perf-data/painter.prof CPUPROFILE_FREQUENCY=250 LD_PRELOAD=libprofiler.so.0 ./painter >/dev/null
