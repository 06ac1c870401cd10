# shellcheck shell=bash
# Sourced by the recording scripts: moves to an empty folder that holds the test programs.
# Profilers store the folder's name, so it is a fixed one that says nothing about the machine.
set -euo pipefail

tests=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
# shellcheck disable=SC2034
fixtures=$tests/fixtures
workbench=/tmp/demo
mkdir "$workbench"
trap 'rm -r "$workbench"' EXIT
cp -R "$tests"/programs/. "$workbench"
cd "$workbench"

build_sorter() {
    gcc -O1 -g -fno-omit-frame-pointer -pthread sorter.c -o sorter
}
