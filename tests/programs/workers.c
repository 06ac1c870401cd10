/* One thread computes and one waits, until the program is killed. */
#define _GNU_SOURCE
#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

static int compare_with_a_name_that_is_too_long_for_a_narrow_terminal(const void *a, const void *b) {
    return *(const int *)a - *(const int *)b;
}

static void shuffle(int *values, int count) {
    for (int at = 0; at < count; at++) values[at] = rand() % 1000;
}

static void *sorter(void *unused) {
    static int values[500];
    pthread_setname_np(pthread_self(), "sorter (1)");
    for (;;) {
        for (int round = 0; round < 4; round++) shuffle(values, 500);
        qsort(values, 500, sizeof *values, compare_with_a_name_that_is_too_long_for_a_narrow_terminal);
    }
    return unused;
}

int main(void) {
    pthread_t thread;
    pthread_create(&thread, NULL, sorter, NULL);
    for (;;) pause();
}
