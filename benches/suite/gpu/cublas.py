"""Prints the seconds that cuBLAS takes for an f32 product of side N, and the card: cublas.py N"""

import sys
import time

n = int(sys.argv[1])


# Each gives the card's name, and a call that waits for the product.
def with_torch():
    import torch

    # TF32 keeps 10 bits of each operand, which is another computation.
    torch.backends.cuda.matmul.allow_tf32 = False
    a, b, c = (torch.rand(n, n, device="cuda") for _ in range(3))
    return torch.cuda.get_device_name(), lambda: (torch.mm(a, b, out=c), torch.cuda.synchronize())


def with_cupy():
    import cupy

    a, b, c = (cupy.ones((n, n), dtype=cupy.float32) for _ in range(3))
    device = cupy.cuda.Device()
    name = cupy.cuda.runtime.getDeviceProperties(device.id)["name"].decode()
    return name, lambda: (cupy.matmul(a, b, out=c), device.synchronize())


def seconds(call):
    start = time.perf_counter()
    call()
    return time.perf_counter() - start


causes = []
for library in (with_torch, with_cupy):
    try:
        card, call = library()
        print(min(seconds(call) for _ in range(10)), card)
        break
    except Exception as error:  # Each library has its own for a missing card.
        causes.append(str(error).partition("\n")[0])
else:
    sys.exit("; ".join(causes))
