// Work for perf and callgrind: recursion, mutual recursion, an inlined function, a call back from
// a library, and a second thread. Usage: sorter ROUNDS THREAD_NAME
#define _GNU_SOURCE
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

#include "sorter.h"

#define KEEP __attribute__((noinline))

static int rounds;
static const char *thread_name;

KEEP unsigned fib(unsigned n) { return n < 2 ? scramble(n) : fib(n - 1) + fib(n - 2); }

KEEP unsigned is_odd(unsigned n);
KEEP unsigned is_even(unsigned n) { return n == 0 ? 1 : scramble(n) ^ is_odd(n - 1); }
KEEP unsigned is_odd(unsigned n) { return n == 0 ? 0 : scramble(n) ^ is_even(n - 1); }

static int compare(const void *left, const void *right) {
    unsigned a = *(const unsigned *)left, b = *(const unsigned *)right;
    return (a > b) - (a < b);
}

KEEP unsigned sort_numbers(unsigned count) {
    unsigned *numbers = malloc(count * sizeof *numbers);
    for (unsigned i = 0; i < count; i++) numbers[i] = scramble(i);
    qsort(numbers, count, sizeof *numbers, compare);
    unsigned median = numbers[count / 2];
    free(numbers);
    return median;
}

static void *worker(void *result) {
    pthread_setname_np(pthread_self(), thread_name);
    for (int i = 0; i < rounds; i++) *(unsigned *)result += sort_numbers(1000);
    return NULL;
}

int main(int argc, char **argv) {
    if (argc != 3) return 2;
    rounds = atoi(argv[1]);
    thread_name = argv[2];
    unsigned sum = 0, median = 0;
    pthread_t thread;
    pthread_create(&thread, NULL, worker, &median);
    for (int i = 0; i < rounds; i++) sum += fib(10) + is_even(6);
    pthread_join(thread, NULL);
    printf("%u %u\n", sum, median);
}
