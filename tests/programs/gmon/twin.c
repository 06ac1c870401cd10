/* A second static `check` with a cold fragment, linked with clones.c. */
#include "busy.h"

__attribute__((cold)) void complain(void);

static __attribute__((noipa)) void check(int failures) {
  if (failures > 0) {
    complain();
    total += 2;
  }
  total++;
}

void other_file(int failures) {
  for (int round = 0; round < 3; round++) check(failures);
  total++;
}
