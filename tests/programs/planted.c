/* A program with known causes, for testing conclusions. Its first argument picks a variant:
 *
 *   base    blur is hottest. thumbnails makes nearly all its calls, and poster causes its time.
 *   slow    parse does four times the work.
 *   spread  each of the eight layers of render does four times the work.
 *
 * The second argument scales all the work. */
#include <stdlib.h>
#include <string.h>

#define APART __attribute__((noipa))
#define SPIN(steps) for (long step = (steps); step > 0; step--) state = state * 6364136223846793005u + step

static volatile unsigned long state;
static long unit;

APART void blur(long steps) { SPIN(steps); }
APART void thumbnails(void) { for (int i = 0; i < 1000; i++) blur(unit / 1000); }
APART void poster(void) { blur(39 * unit); }
APART void parse(int times) { SPIN(20 * times * unit); }
APART void checksum(void) { SPIN(20 * unit); }

#define LAYER(n) APART void layer##n(int times) { SPIN(2 * times * unit); }
LAYER(1) LAYER(2) LAYER(3) LAYER(4) LAYER(5) LAYER(6) LAYER(7) LAYER(8)

APART void render(int times) {
  layer1(times), layer2(times), layer3(times), layer4(times);
  layer5(times), layer6(times), layer7(times), layer8(times);
}

int main(int argc, char **argv) {
  if (argc != 3) return 2;
  unit = atol(argv[2]);
  /* Many short rounds, so that a busy moment on the machine slows all functions alike. */
  for (int round = 0; round < 100; round++) {
    parse(strcmp(argv[1], "slow") ? 1 : 4);
    thumbnails();
    poster();
    checksum();
    render(strcmp(argv[1], "spread") ? 1 : 4);
  }
  return 0;
}
