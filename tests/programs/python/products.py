"""Multiplies matrices on several lines, all through the same native frames."""

import multiprocessing
import sys
import threading

import numpy


def multiply():
    small, large = numpy.ones((20, 20)), numpy.ones((400, 400))
    for _ in range(30):
        large @ large  # the large product
        for _ in range(100):
            small @ small  # the small product
        small @ small  # the rare product


def in_thread():
    thread = threading.Thread(target=multiply)
    thread.start()
    thread.join()


def work(_):
    matrix = numpy.ones((600, 600))
    for _ in range(20):
        matrix @ matrix


def in_workers():
    with multiprocessing.get_context("fork").Pool(3) as pool:
        pool.map(work, range(3), chunksize=1)


for way in sys.argv[1:]:
    globals()[way]()
