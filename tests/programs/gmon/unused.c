/* For x86-64, linked with inlined.c. The linker drops `unused` but leaves its debug information,
   at address 0 and long enough to reach over the start of main. */
static inline void fill(void) { __asm__ volatile(".skip 6000, 0x90"); }

void unused(void) { fill(); }

__attribute__((constructor)) void used(void) {}
