/* Cortex-M code with no C library and no -pg, as a debug probe samples it. It is never run. */
#include "busy.h"

KEPT void filter(void) { BUSY(1) }

KEPT void transmit(void) { BUSY(2) }

void reset(void) {
  for (;;) {
    filter();
    transmit();
  }
}
