// Two three-tap filters in a row.
void filters(int n, const float in[n + 4], float out[n]) {
  float mid[n + 2];
  for (int i = 0; i < n + 2; i++)
    mid[i] = 0.25f * in[i] + 0.5f * in[i + 1] + 0.25f * in[i + 2];
  for (int i = 0; i < n; i++)
    out[i] = 2.0f * mid[i + 1] - 0.5f * mid[i] - 0.5f * mid[i + 2];
}
