/* Each inner pixel becomes the mean of its four neighbours. */
void blur(int h, int w, float out[h][w], const float in[h][w])
{
    for (int y = 1; y < h - 1; y++)
        for (int x = 1; x < w - 1; x++)
            out[y][x] = (in[y - 1][x] + in[y + 1][x] + in[y][x - 1] + in[y][x + 1]) / 4;
}
