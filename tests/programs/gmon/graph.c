/* A cycle, direct recursion, a call through a pointer, and a function that is never called. */
#include <stdlib.h>

#include "busy.h"

void parse_list(int depth);

static KEPT void scan(void) { BUSY(2) }

KEPT void parse_item(int depth) {
  scan();
  if (depth > 0) parse_list(depth - 1);
  BUSY(1)
}

KEPT void parse_list(int depth) {
  parse_item(depth);
  parse_item(0);
  total++;
}

KEPT void walk(int depth) {
  if (depth > 0) walk(depth - 1);
  BUSY(3)
}

KEPT void never(void) { BUSY(1) }

void (*volatile visit)(int) = walk;

int main(void) {
  for (int round = 0; round < 3; round++) parse_list(4);
  visit(6);
  scan();
  exit(0);
}
