"""Ending the process on Ctrl-C."""

import gc
import signal
import sys
from collections.abc import Callable


def stopping_on_ctrl_c(command: Callable[[], object]) -> None:
    """Run a command. After Ctrl-C, let it clear up and then die of the signal.

    An ordinary exit would wait for a task that is still on a thread, such as word2vec's training,
    and a shell would go on with its loop.
    """
    presses = []

    def interrupt(*_: object) -> None:
        presses.append(True)
        raise KeyboardInterrupt

    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, interrupt)
    try:
        command()
    except BaseException as error:
        if not presses:
            raise
        if not isinstance(error, SystemExit):  # DuckDB makes a RuntimeError of it
            print("\nAborted!", file=sys.stderr)
    if presses:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
        gc.collect()  # closes a progress bar, which gives the terminal its cursor back
        signal.raise_signal(signal.SIGINT)
