"""What a closed terminal does: nothing under nohup, and otherwise the same as SIGTERM."""

import os
import signal


def is_ignored() -> bool:
    return signal.getsignal(signal.SIGHUP) == signal.SIG_IGN


def ignore(**_: object) -> None:
    signal.signal(signal.SIGHUP, signal.SIG_IGN)


def stop_on_hangup() -> None:
    terminals = [stream for stream in (1, 2) if os.isatty(stream)]

    def hang_up(*_: object) -> None:
        ignore()  # the shell and the kernel each send one
        for stream in terminals:  # writing to it would now be an error
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream)
        os.kill(os.getpid(), signal.SIGTERM)

    signal.signal(signal.SIGHUP, hang_up)
