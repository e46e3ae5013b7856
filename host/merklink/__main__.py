"""The `merklink` program. docs/design/start-up.md explains what it does to be quick."""

import os
import sys

_OBJECTS_IN_A_START = 100_000
_STDERR = 2


def main() -> None:
    try:
        _start_quickly()
        import _signal as signal  # type: ignore[import-not-found]  # without the slow enums

        from merklink._cli import run

        # Else click ends a broken pipe with status 1, which here means an invalid signature.
        signal.signal(signal.SIGPIPE, signal.SIG_DFL)
        # As Ctrl-C does, these then leave no temporary file, reserved index or self-test behind.
        for number in signal.SIGTERM, signal.SIGHUP:
            if signal.getsignal(number) == signal.SIG_DFL:  # nohup ignores one
                signal.signal(number, signal.default_int_handler)
        _prepare_streams()
        _leave(run())
    except KeyboardInterrupt:  # before click was there to catch it
        print("merklink: interrupted", file=sys.stderr)
        sys.exit(130)


def _start_quickly() -> None:
    import gc

    from merklink._start_up.finder import OwnModules
    from merklink._start_up.postponed import postpone_imports

    gc.set_threshold(_OBJECTS_IN_A_START)  # of which none is garbage
    sys.meta_path.insert(0, OwnModules)
    postpone_imports()


def _prepare_streams() -> None:
    """What is said to a closed stream is dropped, and a name that it cannot show is escaped."""
    # Else a key file could take the number of a closed stream, and be written over.
    while (spare := os.open(os.devnull, os.O_RDWR)) <= _STDERR:
        os.set_inheritable(spare, True)
    os.close(spare)
    for number, name in enumerate(("stdout", "stderr"), start=1):
        stream = getattr(sys, name) or os.fdopen(number, "w", closefd=False)
        stream.reconfigure(errors="backslashreplace")
        setattr(sys, name, stream)


def _leave(status: int) -> None:
    """Exit without freeing each object in turn, unless a thread has yet to be waited for."""
    import atexit
    import threading

    is_alone = threading.active_count() == 1
    if is_alone:
        atexit._run_exitfuncs()  # which close any key that is still open
    for stream in sys.stdout, sys.stderr:
        try:
            stream.flush()
        except OSError:  # Python would try a full disk again, and replace our status with 120
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
    (os._exit if is_alone else sys.exit)(status)


if __name__ == "__main__":
    main()
