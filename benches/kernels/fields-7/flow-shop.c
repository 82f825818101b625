// Scheduling: the finishing time and lateness of candidate job orders on a line of machines.
//
// mini: plans=5 length=9 jobs=11 machines=3
// large: plans=500 length=100 jobs=120 machines=20
// inputs: order=0..jobs duration=1..100 due=0..60*length penalty=1..10

#include <stdint.h>

#define MAX(a, b) ((a) > (b) ? (a) : (b))

void flow_shop(int plans, int length, int jobs, int machines, const uint16_t order[plans][length],
               const int duration[jobs][machines], const int due[jobs], const int penalty[jobs],
               int makespan[plans], int64_t lateness[plans]) {
  for (int p = 0; p < plans; p++) {
    int free_at[machines];
    for (int m = 0; m < machines; m++)
      free_at[m] = 0;
    lateness[p] = 0;
    for (int k = 0; k < length; k++) {
      int job = order[p][k];
      free_at[0] += duration[job][0];
      for (int m = 1; m < machines; m++)
        free_at[m] = MAX(free_at[m], free_at[m - 1]) + duration[job][m];
      if (free_at[machines - 1] > due[job])
        lateness[p] += (int64_t)penalty[job] * (free_at[machines - 1] - due[job]);
    }
    makespan[p] = free_at[machines - 1];
  }
}
