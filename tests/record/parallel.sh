#!/usr/bin/env bash
# Records parallel_causes.c. It needs gcc, Open MPI, perf, valgrind, gdb and eu-stack.
# shellcheck source=tests/record/workbench.sh
source "$(dirname "$0")/workbench.sh"
gmon=$fixtures/gmon
fixtures=$fixtures/parallel
mkdir -p "$fixtures"

flags=(-O0 -fno-omit-frame-pointer -fopenmp -pthread)
gcc "${flags[@]}" -g parallel_causes.c -o causes
mpicc "${flags[@]}" -pg -DMPI parallel_causes.c -o ranks
install -m 644 ranks "$gmon"

for variant in planted balanced; do
  for cause in phase threads omp; do
    perf record --quiet -e cpu-clock -F 499 -g -o perf.data ./causes "$cause" "$variant" 400000
    perf script -i perf.data | gzip -n >"$fixtures/$cause-$variant.perf.gz"
  done

  # shellcheck disable=SC2016
  mpirun --allow-run-as-root --oversubscribe -np 4 \
    sh -c 'GMON_OUT_PREFIX=rank$OMPI_COMM_WORLD_RANK exec "$@"' sh ./ranks ranks "$variant" 3000000
  for rank in 0 1 2 3; do mv rank"$rank".* "$gmon/ranks-$variant-$rank.gmon"; done

  OMP_WAIT_POLICY=passive valgrind --quiet --tool=callgrind --separate-threads=yes --callgrind-out-file=parts ./causes omp "$variant" 1000
  cat parts-* | gzip -n >"$fixtures/omp-$variant.callgrind.gz"

  ./causes lock "$variant" 400000 &
  sleep 1
  for _ in $(seq 120); do eu-stack -p $! || true; done | gzip -n >"$fixtures/lock-$variant.eu-stack.gz"
  for _ in $(seq 25); do gdb -batch -p $! -ex 'thread apply all bt' 2>/dev/null; done | gzip -n >"$fixtures/lock-$variant.gdb.gz"
  kill $!
done
