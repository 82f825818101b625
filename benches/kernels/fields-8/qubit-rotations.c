// Quantum computing: a layer of a circuit, with a rotation of each qubit and a chain of CNOTs.
//
// mini: qubits=5 states=32
// large: qubits=16 states=65536
// inputs: angle=0..3.14 amplitude=signed
// shapes: angle[qubits] amplitude[states][2]

#include <math.h>
#include <stddef.h>

void qubit_rotations(int qubits, const double *angle, double *amplitude) {
  size_t states = (size_t)1 << qubits;
  for (int q = 0; q < qubits; q++) {
    size_t bit = (size_t)1 << q;
    double c = cos(angle[q] / 2), s = sin(angle[q] / 2);
    for (size_t pair = 0; pair < states / 2; pair++) {
      size_t i = (pair >> q << (q + 1)) | (pair & (bit - 1));
      double *zero = amplitude + 2 * i, *one = amplitude + 2 * (i | bit);
      double re0 = zero[0], im0 = zero[1], re1 = one[0], im1 = one[1];
      zero[0] = c * re0 + s * im1;
      zero[1] = c * im0 - s * re1;
      one[0] = c * re1 + s * im0;
      one[1] = c * im1 - s * re0;
    }
  }
  for (int q = 0; q + 1 < qubits; q++) {
    size_t control = (size_t)1 << q, target = control << 1;
    for (size_t i = 0; i < states; i++) {
      if ((i & control) && !(i & target)) {
        for (int part = 0; part < 2; part++) {
          double kept = amplitude[2 * i + part];
          amplitude[2 * i + part] = amplitude[2 * (i | target) + part];
          amplitude[2 * (i | target) + part] = kept;
        }
      }
    }
  }
}
