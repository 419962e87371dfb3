from collections.abc import Callable

# Called with the share that is done, from 0 to 1. It may raise to stop the work.
Progress = Callable[[float], None]


def ignore(share: float) -> None:
    """The progress callback of a caller that shows none."""


def stage(on_progress: Progress, start: float, end: float) -> Progress:
    """A callback for a step that fills the stretch from `start` to `end` of the whole."""
    return lambda share: on_progress(start + share * (end - start))
