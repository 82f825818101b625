// Bioinformatics: translates DNA in three frames, and finds the longest open reading frame of each.
//
// mini: n=211 codons=69
// large: n=600002 codons=200000
// inputs: base=0..4
// shapes: base[n] protein[3][codons] longest[3] begins[3]

#include <stdint.h>

// The bases are numbered in the order T, C, A, G.
static const char amino[65] = "FFLLSSSSYY**CC*WLLLLPPPPHHQQRRRRIIIMTTTTNNKKSSRRVVVVAAAADDEEGGGG";

void reading_frames(int n, int codons, const uint8_t *base, char *protein, int *longest,
                    int *begins) {
  for (int frame = 0; frame < 3; frame++) {
    char *out = protein + frame * codons;
    for (int c = 0, i = frame; c < codons && i + 2 < n; c++, i += 3)
      out[c] = amino[16 * base[i] + 4 * base[i + 1] + base[i + 2]];

    int open = -1;
    longest[frame] = 0;
    begins[frame] = -1;
    for (int c = 0; c < codons; c++) {
      if (out[c] == 'M' && open < 0) {
        open = c;
      } else if (out[c] == '*' && open >= 0) {
        if (c - open > longest[frame]) {
          longest[frame] = c - open;
          begins[frame] = frame + 3 * open;
        }
        open = -1;
      }
    }
  }
}
