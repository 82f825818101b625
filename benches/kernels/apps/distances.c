// The Euclidean distance from each point to each centre.
//
// mini: points=11 centres=7 dim=5
// small: points=70 centres=33 dim=20
// medium: points=1000 centres=128 dim=32
// large: points=8000 centres=512 dim=128

#include <math.h>

void distances(int points, int centres, int dim, const double x[points][dim],
               const double c[centres][dim], double distance[points][centres]) {
  for (int i = 0; i < points; i++)
    for (int j = 0; j < centres; j++) {
      double sum = 0.0;
      for (int d = 0; d < dim; d++) {
        double difference = x[i][d] - c[j][d];
        sum += difference * difference;
      }
      distance[i][j] = sqrt(sum);
    }
}
