"""A job's progress in the terminal."""

from collections.abc import Iterator
from contextlib import contextmanager

from tqdm import tqdm

from annotator.vision.progress import Progress


@contextmanager
def progress_bar() -> Iterator[Progress]:
    """Silent where standard error is not a terminal."""
    with tqdm(total=1.0, bar_format="{percentage:3.0f}% |{bar:20}| {elapsed} {desc}", leave=False, disable=None) as bar:

        def show(stage: str, progress: float) -> None:
            bar.set_description_str(stage, refresh=False)
            bar.update(progress - bar.n)

        yield show
