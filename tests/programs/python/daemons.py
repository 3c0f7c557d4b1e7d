"""Ends while its other threads are at work in native code, so Python frees their frames."""

import threading
import time

import numpy


def descend(depth, work):
    while not depth:
        work()
    descend(depth - 1, work)


small, large = numpy.ones((8, 8)), numpy.ones((500, 500))
for work in (lambda: small @ small, lambda: numpy.sort(large), lambda: time.sleep(0.0005)):
    threading.Thread(target=descend, args=(200, work), daemon=True).start()
time.sleep(0.1)
print("done")
