// Bioinformatics: scores each peptide by the peaks of a spectrum at its fragments' masses.
//
// mini: peptides=13 longest=11
// large: peptides=40000 longest=30
// inputs: residue=0..20 length=6..longest+1 mass=57021..186080 spectrum=0..1000
// shapes: residue[peptides][longest] length[peptides] spectrum[187*longest+20]
// shapes: score[peptides]

#include <stdint.h>

enum { PROTON = 1007, WATER = 18011, BIN = 1001 }; // thousandths of a dalton

void peptide_scores(int peptides, int longest, const uint8_t *residue, const uint8_t *length,
                    const int mass[20], const uint16_t *spectrum, int *score) {
  for (int p = 0; p < peptides; p++) {
    const uint8_t *sequence = residue + p * longest;
    int whole = WATER, prefix = 0, sum = 0;
    for (int i = 0; i < length[p]; i++)
      whole += mass[sequence[i]];
    for (int i = 0; i < length[p] - 1; i++) {
      prefix += mass[sequence[i]];
      sum += spectrum[(prefix + PROTON) / BIN] + spectrum[(whole - prefix + PROTON) / BIN];
    }
    score[p] = sum;
  }
}
