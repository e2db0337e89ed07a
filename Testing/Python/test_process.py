"""Threads, signals and forks."""

import os
import signal
import threading
from concurrent.futures import ThreadPoolExecutor

import laminocl
import numpy as np
import pytest
from scans import GEOMETRY, write_scan

ENDLESS = {"algorithm": "sirt", "iterations": 10**6, **GEOMETRY}


def test_a_long_call_shows_a_bar_lets_threads_run_and_stops_on_ctrl_c(capsys):
    started = threading.Event()

    def interrupt():
        started.wait()
        threading.Event().wait(1)
        os.kill(os.getpid(), signal.SIGINT)

    threading.Thread(target=interrupt, daemon=True).start()
    with pytest.raises(KeyboardInterrupt):
        laminocl.reconstruct(write_scan(), output="v.h5", callback=lambda *_: started.set(), **ENDLESS)
    assert "reconstruct:" in capsys.readouterr().err
    assert os.listdir() == ["scan.h5"]


def test_threads_share_a_device_and_an_operator():
    A = laminocl.Projector(tilt=30, views=12, shape=(8, 16, 16))
    volumes = np.random.default_rng(0).random((8, 8, 16, 16), "f4")

    def work(volume):
        return A(laminocl.filters.median(volume, radius=1))

    with ThreadPoolExecutor(4) as pool:
        assert np.array_equal(list(pool.map(work, volumes)), list(map(work, volumes)))


def test_use_after_a_fork_is_an_error():
    A = laminocl.Projector(tilt=30, views=12, shape=(8, 16, 16))
    array = laminocl.to_device(np.ones((8, 16, 16), "f4"))
    A(array)
    if (child := os.fork()) == 0:
        signal.alarm(60)
        refused = 0
        for call in [
            array.numpy,
            lambda: A(array),
            laminocl.devices,
            lambda: laminocl.filters.median([1, 2], radius=1),
        ]:
            try:
                call()
            except RuntimeError as error:
                refused += "forked" in str(error)
        del A, array
        os._exit(refused)
    assert os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) == 4
