#!/usr/bin/env bash
# Records the pprof fixtures, with pprof's answers. Needs go.
# shellcheck source=tests/record/workbench.sh
source "$(dirname "$0")/workbench.sh"

go build -trimpath primes.go
./primes
cp cpu.pb.gz allocs.pb.gz "$fixtures/pprof/"
go tool pprof -top -nodefraction=0 -unit=ms cpu.pb.gz >"$fixtures/pprof/cpu.top"
go tool pprof -top -nodefraction=0 -unit=B allocs.pb.gz >"$fixtures/pprof/allocs.top"
