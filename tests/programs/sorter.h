// In a file of its own, so that profilers report it as inlined from another file.
static inline __attribute__((always_inline)) unsigned scramble(unsigned value) {
    for (int i = 0; i < 64; i++) value = (value ^ value >> 7) * 2654435761u + 1;
    return value;
}
