"""What a command may use. None of it changes a result."""

import math
import os
import re
from dataclasses import dataclass

from netstore.errors import ParameterError
from netstore.parameters import cgroups
from netstore.parameters.base import Parameters, setting

_SIZE = re.compile(r"(?i)\s*(\d+\.?\d*)\s*([MGT])(i?)B?\s*")
_LEAST_MEMORY = 256 * 10**6
# For none, a cgroup of version 1 has about 2**63.
_NO_LIMIT = 2**62


_HELD_BYTES = 512 * 2**20


def held_bytes(memory: int | None) -> int:
    """What a comparison keeps of one side while the other streams past, given any `--memory`."""
    return memory // 3 if memory else _HELD_BYTES


def available_cores() -> int:
    """The cores that this process may use, which a job or container has fewer of than its host."""
    allowed = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return math.ceil(min(allowed or 1, cgroups.cpu_limit()))


def physical_memory() -> int:
    import psutil

    return psutil.virtual_memory().total


def default_memory() -> int | None:
    """Half of a job's or container's limit, if it has one: what is loaded whole needs the rest."""
    limit = cgroups.memory_limit()
    if limit >= _NO_LIMIT or limit >= physical_memory():
        return None
    return max(int(limit) // 2, _LEAST_MEMORY)


@dataclass(frozen=True)
class ResourceParameters(Parameters):
    threads: int | None = setting(
        None, "Threads to use.  [default: all cores]", metavar="N", least=1
    )
    memory: str | None = setting(None, "Memory to work within, such as 8GB.", metavar="SIZE")
    scheduler: str | None = setting(
        None, "Run the heavy steps on the workers of this Dask scheduler.", metavar="ADDRESS"
    )

    def check(self) -> None:
        if self.memory is not None and (self.memory_bytes or 0) < _LEAST_MEMORY:
            raise ParameterError(
                f"--memory must be a size of 256MB or more, such as 8GB, not {self.memory!r}."
            )

    @property
    def memory_bytes(self) -> int | None:
        size = _SIZE.fullmatch(self.memory or "")
        if size is None:
            return None
        return int(
            float(size[1]) * (1024 if size[3] else 1000) ** (2 + "MGT".index(size[2].upper()))
        )
