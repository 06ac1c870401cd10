#!/usr/bin/env bash
# Records the V8 fixture. Needs node.
# shellcheck source=tests/record/workbench.sh
source "$(dirname "$0")/workbench.sh"

node --cpu-prof --cpu-prof-name=node.cpuprofile words.js >/dev/null
cp node.cpuprofile "$fixtures/cpuprofile/"
