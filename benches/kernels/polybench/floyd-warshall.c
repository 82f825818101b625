// The shortest path between each pair of vertices.
//
// mini: n=60
// small: n=180
// medium: n=500
// large: n=2800
// inputs: path=1..1000

void kernel_floyd_warshall(int n, int path[n][n]) {
  for (int k = 0; k < n; k++)
    for (int i = 0; i < n; i++)
      for (int j = 0; j < n; j++)
        path[i][j] = path[i][j] < path[i][k] + path[k][j] ? path[i][j] : path[i][k] + path[k][j];
}
