"""What a short-lived process can spare itself at its start and its end. A library must not."""

import atexit
import gc
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from importlib import import_module
from types import ModuleType

_UNUSED_BY_SCIPY = ("f2py", "testing")


def import_numpy() -> None:
    """With stand-ins for two large parts, which importing SciPy would load for nothing."""
    import numpy

    for name in _UNUSED_BY_SCIPY:
        stand_in = ModuleType(f"numpy.{name}")
        vars(stand_in)["__getattr__"] = partial(_loaded, stand_in.__name__)
        vars(numpy).setdefault(name, stand_in)


def _loaded(module: str, name: str) -> object:
    return getattr(import_module(module), name)


@contextmanager
def ending_quickly() -> Iterator[None]:
    """After a success, leave it to the system to free what the modules and libraries hold."""
    has_succeeded = False

    @atexit.register  # first, and so it runs after all other handlers
    def end() -> None:
        if has_succeeded:
            with suppress(OSError, ValueError):  # which Python's own exit will report
                for stream in filter(None, (sys.stdout, sys.stderr)):
                    stream.flush()
                os._exit(0)

    try:
        yield
    except SystemExit as ending:
        has_succeeded = not ending.code
        raise
    finally:
        gc.freeze()
