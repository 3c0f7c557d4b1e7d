"""Reaches one function in the way that each argument names."""

import asyncio
import ctypes
import multiprocessing
import os
import sys
import threading
import time


def spin(seconds=0.25):
    end = time.thread_time() + seconds
    while time.thread_time() < end:
        for _ in range(20000): pass  # the line of spin


def key(value):
    spin()
    return value


def by_built_in():
    sorted([1], key=key)  # the line of by_built_in


def order(first, second):
    spin()
    return 0


def by_library():
    pointer = ctypes.c_void_p
    callback = ctypes.CFUNCTYPE(ctypes.c_int, pointer, pointer)(order)
    ctypes.CDLL(None).qsort((ctypes.c_int * 2)(), ctypes.c_size_t(2), ctypes.c_size_t(4), callback)


def produce():
    yield spin()


def by_generator():
    for _ in produce():
        pass


async def task():
    await asyncio.sleep(0)
    spin()


def by_coroutine():
    asyncio.run(task())


class Größe:
    def __init__(self):
        self.計算()

    def 計算(self):
        spin()


def by_class():
    Größe()


def in_thread():
    spin()


def by_thread():
    thread = threading.Thread(target=in_thread)
    thread.start()
    thread.join()


def in_worker():
    spin()


def by_worker():
    worker = multiprocessing.get_context("fork").Process(target=in_worker)
    worker.start()
    worker.join()


def descend(depth):
    return descend(depth - 1) if depth else spin()


def by_recursion():
    descend(900)


def by_new_code():
    """Each function is freed before the next is made, most likely at its address."""
    for name in ["first", "other"] * 10:
        names = {"spin": spin}
        exec(f"def made_{name}(): spin(0.025)", names)
        names.pop(f"made_{name}")()


def nap():
    time.sleep(0.1)  # the first line of nap
    time.sleep(0.3)  # the second line of nap


def sort_numbers():
    numbers = [index * 7919 % 100003 for index in range(200000)]
    end = time.thread_time() + 0.8
    while time.thread_time() < end:
        sorted(numbers)  # the line of sort_numbers


def take_turns():
    threads = [threading.Thread(target=spin, args=(0.4,)) for _ in range(2)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()


def add_up():
    for _ in range(40000000):
        pass


def deep_turns():
    """Each call is of a function of its own."""
    work = add_up
    for _ in range(60):
        work = eval("lambda: work()", {"work": work})
    threads = [threading.Thread(target=work) for _ in range(2)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()


def until_told():
    print("running", flush=True)
    while not os.path.exists("told"):
        spin(0.02)
    print("waiting", flush=True)
    sys.stdin.read()  # the line of until_told


if __name__ == "__main__":
    for way in sys.argv[1:]:
        globals()[way]()
