/* At -O3, GCC does nearly all of this work in clones and cold fragments. */
#include <stdio.h>

#include "busy.h"

struct job {
  int id, rounds, spare[6];
};

void other_file(int failures);

/* Becomes scale.constprop.0. */
static KEPT void scale(int rounds, int factor) {
  BUSY(rounds)
  total *= factor;
}

/* Becomes run.isra.0. */
static KEPT void run(const struct job *job) { BUSY(job->rounds) }

#define FIELDS total += snprintf(NULL, 0, "%u", total) + snprintf(NULL, 0, "%x", total);

/* The test is inlined and the rest becomes flush.part.0. */
void flush(int dirty) {
  if (!dirty) return;
  FIELDS FIELDS FIELDS FIELDS FIELDS FIELDS
  BUSY(5)
}

__attribute__((cold, noipa)) void complain(void) { total++; }

/* The branch becomes check.cold. twin.c has a function and a fragment of the same names. */
static __attribute__((noipa)) void check(int failures) {
  if (failures > 0) {
    complain();
    BUSY(failures)
    complain();
  }
  total++;
}

int main(int count, char **arguments) {
  struct job job = {.rounds = 10 * count};
  for (int round = 0; round < 4; round++) scale(15, 3);
  for (int round = 0; round < 6; round++, job.rounds += count - 1) run(&job);
  for (int round = 0; round < 12 * count; round++) {
    flush(round & 1);
    flush(round & 2);
  }
  flush(arguments[count] != NULL);
  check(60 * count);
  other_file(count);
  return 0;
}
