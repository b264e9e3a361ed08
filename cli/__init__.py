"""The `netstore` command. Each subcommand parses, makes one library call and prints."""

import gc
import os

from .process import ending_quickly


def main() -> None:
    # netstore runs its own threads, and a pool that BLAS starts at import would only spin.
    # Accelerate, the BLAS of macOS, can be held to one thread in no other way.
    os.environ.update(OPENBLAS_NUM_THREADS="1", VECLIB_MAXIMUM_THREADS="1")
    # Imports make many objects and next to no garbage, and the system frees all at the end.
    gc.set_threshold(1_000_000)
    # Once glibc has freed a block this large, it reuses smaller ones, and so maps fewer pages.
    bytes(31 * 2**20)
    with ending_quickly():
        import netstore.public as public

        from .groups import root
        from .interrupt import stopping_on_ctrl_c
        from .output import write_utf8

        write_utf8()
        public.lists_options = False
        stopping_on_ctrl_c(lambda: root(prog_name="netstore"))
