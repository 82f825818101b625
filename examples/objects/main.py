import ctypes

import numpy as np

image = np.ctypeslib.ndpointer(np.float32, ndim=2, flags="C_CONTIGUOUS")
blur = ctypes.CDLL("./libblur.so").blur
blur.argtypes, blur.restype = [ctypes.c_int, ctypes.c_int, image, image], None

source, out = np.zeros((2, 600, 800), np.float32)
source[300, 400] = 8
blur(*source.shape, out, source)
print(f"{out[300, 401]:g}")
