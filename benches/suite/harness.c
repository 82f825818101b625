// Times a kernel that a C compiler built: harness LIMIT ENOUGH MOST_RUNS, in seconds.
//
// Standard input holds the number of arguments, then for each its size, whether it is an output,
// and its bytes. Standard output gets the fastest run's seconds, then the outputs' bytes. A run
// that takes longer than LIMIT ends the process with status 3.

#include <pthread.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/time.h>
#include <time.h>
#include <unistd.h>

void call_kernel(void **arguments);

enum { MOST_ARGUMENTS = 32 };
static uint64_t count, size[MOST_ARGUMENTS], is_output[MOST_ARGUMENTS];
static void *input[MOST_ARGUMENTS], *argument[MOST_ARGUMENTS];
static double limit, enough, fastest = 1e30;
static int most_runs;

static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec + 1e-9 * time.tv_nsec;
}

static void stop(int signal_number) { _exit(3); }

static void stop_after(double seconds) {
  struct itimerval timer = {{0, 0}, {(long)seconds, (long)((seconds - (long)seconds) * 1e6)}};
  setitimer(ITIMER_REAL, &timer, NULL);
}

static void take(void *to, size_t bytes) {
  if (fread(to, 1, bytes, stdin) != bytes)
    exit(1);
}

static void *time_runs(void *unused) {
  double began = now();
  for (int run = 0; run < most_runs; run++) {
    for (int i = 0; i < count; i++)
      if (run == 0 || is_output[i])
        memcpy(argument[i], input[i], size[i]);
    stop_after(limit);
    double start = now();
    call_kernel(argument);
    double seconds = now() - start;
    stop_after(0);
    fastest = seconds < fastest ? seconds : fastest;
    // The first run pays for cold pages, so only a long one stands alone.
    if (now() - began > (run == 0 ? 10 * enough : enough))
      break;
  }
  return NULL;
}

int main(int argc, char **argv) {
  limit = atof(argv[1]);
  enough = atof(argv[2]);
  most_runs = atoi(argv[3]);
  take(&count, 8);
  for (int i = 0; i < count; i++) {
    take(&size[i], 8);
    take(&is_output[i], 8);
    input[i] = malloc(size[i]);
    argument[i] = aligned_alloc(64, (size[i] + 63) / 64 * 64);
    take(input[i], size[i]);
  }
  signal(SIGALRM, stop);

  // C keeps local arrays on the stack, and the pipelines' are whole images.
  pthread_attr_t attributes;
  pthread_t thread;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, (size_t)1 << 30);
  if (pthread_create(&thread, &attributes, time_runs, NULL) != 0)
    return 1;
  pthread_join(thread, NULL);

  fwrite(&fastest, 8, 1, stdout);
  for (int i = 0; i < count; i++)
    if (is_output[i])
      fwrite(argument[i], 1, size[i], stdout);
  return 0;
}
