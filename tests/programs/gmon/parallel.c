/* The body of a parallel region is a function that only the OpenMP library calls. */
#include "busy.h"

KEPT void smooth(void) {
#pragma omp parallel num_threads(2)
  BUSY(40)
}

int main(void) {
  smooth();
  return 0;
}
