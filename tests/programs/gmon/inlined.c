/* All the time is in main: on one line of its own, and on one of `stir`. */
#include "busy.h"

static inline void stir(void) {
  BUSY(120)
}

int main(void) {
  stir();
  BUSY(40)
  __asm__ volatile(".skip 4000, 0x90");
  return 0;
}
