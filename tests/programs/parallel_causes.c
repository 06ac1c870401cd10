/* Causes that lie in time, among threads or in a lock, for testing conclusions. The first argument picks
 * one, the second is "planted" or "balanced", and the third scales the work.
 *
 *   phase    reindex runs once, at the end; or a little in every step.
 *   threads  the third of four workers also runs refine; or all share that. They spin at a barrier.
 *   omp      the same with OpenMP, after serial work in the main thread.
 *   ranks    the same with MPI, if built with -DMPI.
 *   lock     readers queue in lookup while another thread holds the lock in compact; or it holds none. */
#define _GNU_SOURCE
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#ifdef MPI
#include <mpi.h>
#endif

#define APART __attribute__((noipa))
#define SPIN(steps) for (long step = (steps); step > 0; step--) state = state * 6364136223846793005u + step
enum { WORKERS = 4, SLOW = 2, STEPS = 20 };

static _Thread_local volatile unsigned long state;
static long unit;
static int planted;

APART void load(void) { SPIN(60 * unit); }
APART void solve(void) { SPIN(4 * unit); }
APART void smooth(void) { SPIN(unit); }
APART void refine(long steps) { SPIN(steps); }
APART void sort_keys(long steps) { SPIN(steps); }
APART void merge_keys(long steps) { SPIN(steps); }
APART void reindex(long steps) { sort_keys(steps / 2), merge_keys(steps / 2); }

APART void phases(void) {
  for (int i = 0; i < 10 * STEPS; i++) {
    solve(), smooth();
    if (!planted) reindex(unit);
  }
  if (planted) reindex(10 * STEPS * unit);
}

APART void share_of(int worker) {
  for (int i = 0; i < STEPS; i++) solve(), smooth(), refine(planted ? (worker == SLOW) * 8 * unit : 2 * unit);
}

static atomic_int arrived;
APART void spin_barrier(void) { for (arrived++; arrived < WORKERS;); }
APART void *worker(void *number) { share_of((long)number), spin_barrier(); return 0; }

APART void threads(void) {
  pthread_t pool[WORKERS];
  load(), load(), load(), load();
  for (long i = 0; i < WORKERS; i++) pthread_create(pool + i, 0, worker, (void *)i);
  for (int i = 0; i < WORKERS; i++) pthread_join(pool[i], 0);
}

APART void omp(void) {
  load(), load();
#pragma omp parallel for num_threads(WORKERS)
  for (int i = 0; i < WORKERS; i++) share_of(i);
}

pthread_mutex_t index_mutex = PTHREAD_MUTEX_INITIALIZER, queue_mutex = PTHREAD_MUTEX_INITIALIZER;
pthread_cond_t work_arrived = PTHREAD_COND_INITIALIZER;
APART void compact(void) { SPIN(20 * unit); }
APART void lookup(void) { pthread_mutex_lock(&index_mutex), state++, pthread_mutex_unlock(&index_mutex); }
APART void *reader(void *unused) { for (;;) lookup(), smooth(); }
APART void *spare(void *unused) { for (pthread_mutex_lock(&queue_mutex);;) pthread_cond_wait(&work_arrived, &queue_mutex); }
APART void *janitor(void *unused) {
  for (;;) {
    if (planted) pthread_mutex_lock(&index_mutex);
    compact();
    if (planted) pthread_mutex_unlock(&index_mutex);
    usleep(500);
  }
}

APART void lock(void) {
  pthread_t thread;
  for (int i = 0; i < 10; i++) pthread_create(&thread, 0, i < 6 ? spare : i < 9 ? reader : janitor, 0);
  sleep(600);
}

int main(int count, char **arguments) {
  planted = !strcmp(arguments[2], "planted"), unit = atol(arguments[3]);
#ifdef MPI
  int rank;
  MPI_Init(&count, &arguments), MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  share_of(rank), MPI_Barrier(MPI_COMM_WORLD), MPI_Finalize();
#endif
  if (!strcmp(arguments[1], "phase")) phases();
  if (!strcmp(arguments[1], "threads")) threads();
  if (!strcmp(arguments[1], "omp")) omp();
  if (!strcmp(arguments[1], "lock")) lock();
}
