"""A progress bar that only long calls show."""

import time
from typing import Any

DELAY = 0.5


class Progress:
    def __init__(self, name: str, quiet: bool) -> None:
        self.name, self.quiet, self.start = name, quiet, time.monotonic()
        self.bar: Any = None

    def __call__(self, fraction: float) -> None:
        if self.bar is None and not self.quiet and time.monotonic() - self.start > DELAY:
            from tqdm.auto import tqdm

            self.bar = tqdm(total=1.0, desc=self.name, leave=False, bar_format="{l_bar}{bar}| {elapsed}<{remaining}")
        if self.bar is not None:
            self.bar.update(max(fraction - self.bar.n, 0))

    def __enter__(self) -> "Progress":
        return self

    def __exit__(self, *failure: object) -> None:
        if self.bar is not None:
            self.bar.close()
