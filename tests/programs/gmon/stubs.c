/* Calls a library function so short that the stub for it takes a good part of the time. */
#include <stdlib.h>

#include "busy.h"

int main(void) {
  for (int round = 0; round < 1000000000; round++) total = abs(round);
  return 0;
}
