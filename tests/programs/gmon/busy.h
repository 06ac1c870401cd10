/* BUSY(n) works for a few times n milliseconds, in place and without calling anything. */
static volatile unsigned total;

#define BUSY(n)                                                \
  for (unsigned left = (n) * 3000000u; left > 0; left--) {     \
    total = total * 31 + left;                                 \
  }

#define KEPT __attribute__((noinline))
