/* Starts a thread only if it is given an argument. */
#include <pthread.h>

#include "busy.h"

KEPT void *work(void *nothing) {
  BUSY(10)
  return nothing;
}

KEPT void work_in_thread(void) {
  pthread_t thread;
  pthread_create(&thread, NULL, work, NULL);
  pthread_join(thread, NULL);
}

int main(int count, char **arguments) {
  work(arguments);
  if (count > 1) work_in_thread();
  return 0;
}
