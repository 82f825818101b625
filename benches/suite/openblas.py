"""Prints the seconds that OpenBLAS takes for one kernel: openblas.py KERNEL NAME=SIZE..."""

import sys
import time

import numpy as np
from scipy.linalg import blas, lapack

size = {name: int(value) for name, value in (pair.split("=") for pair in sys.argv[2:])}
random = np.random.default_rng(0)


def matrix(rows, columns):
    return np.asfortranarray(random.random((size[rows], size[columns])))


def dominant():
    return np.asfortranarray(matrix("n", "n") + size["n"] * np.eye(size["n"]))


# Each gives the array that is overwritten, and the call.
def gemm():
    a, b = matrix("ni", "nk"), matrix("nk", "nj")
    return matrix("ni", "nj"), lambda c: blas.dgemm(1.5, a, b, 1.2, c, overwrite_c=1)


def syrk():
    a = matrix("n", "m")
    return matrix("n", "n"), lambda c: blas.dsyrk(1.5, a, 1.2, c, lower=1, overwrite_c=1)


def syr2k():
    a, b = matrix("n", "m"), matrix("n", "m")
    return matrix("n", "n"), lambda c: blas.dsyr2k(1.5, a, b, 1.2, c, lower=1, overwrite_c=1)


def symm():
    a, b = matrix("m", "m"), matrix("m", "n")
    return matrix("m", "n"), lambda c: blas.dsymm(1.5, a, b, 1.2, c, lower=1, overwrite_c=1)


def trmm():
    a = matrix("m", "m")
    return matrix("m", "n"), lambda b: blas.dtrmm(
        1.5, a, b, lower=1, trans_a=1, diag=1, overwrite_b=1
    )


def cholesky():
    return dominant(), lambda a: lapack.dpotrf(a, lower=1, clean=0, overwrite_a=1)


def lu():
    return dominant(), lambda a: lapack.dgetrf(a, overwrite_a=1)


initial, call = globals()[sys.argv[1]]()
output = initial.copy(order="F")
times = []
for _ in range(8):
    output[:] = initial
    start = time.perf_counter()
    call(output)
    times.append(time.perf_counter() - start)
print(min(times))
