"""Calls a library's `sum` from threads that end one after another."""
import ctypes
import sys
import threading
import time

library, sums = ctypes.CDLL(sys.argv[1]), []
for _ in range(3):
    thread = threading.Thread(target=lambda: sums.append(library.sum(100)))
    thread.start()
    thread.join()
    time.sleep(0.1)  # The system's thread outlives the join.
assert sums == [4950] * 3, sums
