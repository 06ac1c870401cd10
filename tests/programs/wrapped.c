/* Calls one function 2^32 + 5 times, which gmon.out records as 5. */
__attribute__((noipa)) int tick(int a, int b, int c) { return a + b + c; }

int main(void) {
  for (long call = 0; call < (1L << 32) + 5; call++) tick(1, 2, 3);
  return 0;
}
