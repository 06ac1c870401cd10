#!/usr/bin/env bash
# Records the speedscope fixtures, sampled and evented. Needs py-spy and pyinstrument.
# shellcheck source=tests/record/workbench.sh
source "$(dirname "$0")/workbench.sh"

# py-spy's exit status reports a failure when the program ends before py-spy waits for it.
py-spy record --format speedscope --output sampled.json -- python3 -S squares.py >/dev/null || true
pyinstrument --interval 0.01 --renderer speedscope --outfile evented.json squares.py >/dev/null
cp sampled.json "$fixtures/speedscope/py-spy.json"
# pyinstrument's own frames name the folder that it is installed in.
sed -E 's|"file": "[^"]*/(lib/python)|"file": "/usr/\1|g' evented.json \
    >"$fixtures/speedscope/pyinstrument.json"
