import sys
from collections.abc import Iterator
from contextlib import contextmanager

from tqdm import tqdm

from processing.progress import Progress


@contextmanager
def progress_bar(label: str) -> Iterator[Progress]:
    """A bar on standard error. It appears only once there is progress, and seldom when that goes to a log."""
    layout = "{desc:<26} {percentage:3.0f}% |{bar:30}| {elapsed}"
    pause = 0.1 if sys.stderr.isatty() else 5
    with tqdm(desc=label, total=1000, bar_format=layout, mininterval=pause, miniters=0, delay=0.01) as bar:

        def show(share: float) -> None:
            if share == 1:
                bar.delay = 0  # Even a step that was over at once leaves its finished bar.
            bar.update(round(1000 * share) - bar.n)

        yield show
