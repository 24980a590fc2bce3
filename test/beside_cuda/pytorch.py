#!/usr/bin/env python3
"""usage: pytorch.py LIBRARY

Calls library.c from waves of short-lived threads, beside PyTorch's own GPU work.
"""

import ctypes
import sys
from concurrent.futures import ThreadPoolExecutor

import torch

library = ctypes.CDLL(sys.argv[1])
library.addOnHost.argtypes = [ctypes.c_void_p, ctypes.c_int, ctypes.c_double]
library.sumOnDevice.argtypes = [ctypes.c_void_p, ctypes.c_int]
library.sumOnDevice.restype = ctypes.c_double


def work(number):
    length = 1 << number % 22
    data = torch.ones(length, dtype=torch.float64)
    library.addOnHost(data.data_ptr(), length, number)
    doubled = 2 * data.cuda()
    torch.cuda.current_stream().synchronize()
    assert library.sumOnDevice(doubled.data_ptr(), length) == 2 * (number + 1) * length


for wave in range(40):
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(work, range(24 * wave, 24 * wave + 24)))
print("ok")
