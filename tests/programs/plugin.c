// The library that painter.c loads while it runs.
void sharpen(void) {
    for (volatile int i = 0; i < 100000000; i++) continue;
}
