/* For x86-64. `spin` lies so far into the code that evenly spaced bins would put its samples in
   `idle`, and the call in `relay` is so early that its rounded address falls in `early`. */
void spin(long rounds);

__asm__(".text\n"
        ".macro function name\n .globl \\name\n .type \\name, @function\n \\name:\n .endm\n"
        ".skip 400000, 0xcc\n"
        ".p2align 4\n"
        "function idle\n .skip 31, 0x90\n ret\n .size idle, . - idle\n"
        "function spin\n sub $1, %edi\n jg spin\n ret\n .size spin, . - spin\n"
        ".p2align 4\n"
        "function early\n ret\n .size early, . - early\n");

void target(void);

void relay(void) { target(); }

void target(void) {}

int main(void) {
  for (int round = 0; round < 9; round++) relay();
  spin(500000000);
  return 0;
}

/* The length at which the two ways of placing bins differ most. */
__asm__(".text\n .p2align 4\n .skip 8, 0xcc\n");
