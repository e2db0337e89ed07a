"""Each correction by itself. All give line integrals, and pass further keywords on to `laminocl.correct`."""

from typing import Any

from ._jobs import correct


def flat_field(views: Any, flats: Any, darks: Any = None, **options: Any) -> Any:
    """Turns counts into line integrals."""
    return correct(views, flats=flats, darks=darks, **options)


def zingers(line_integrals: Any, threshold: float, **options: Any) -> Any:
    """Replaces specks that are this fraction of the open beam too bright."""
    return correct(line_integrals, line_integrals=True, zingers=threshold, **options)


def binning(line_integrals: Any, factor: int, **options: Any) -> Any:
    """Averages blocks of `factor` x `factor` pixels."""
    return correct(line_integrals, line_integrals=True, bin=factor, **options)


def rings(line_integrals: Any, method: str | bool = True, **options: Any) -> Any:
    """Removes the stripes that would give rings, by the method "sort" or "mean"."""
    return correct(line_integrals, line_integrals=True, rings=method, **options)


def paganin(line_integrals: Any, delta_over_beta: float, **options: Any) -> Any:
    """Retrieves the phase. It needs `energy`, `propagation_distance` and `pixel_size`."""
    return correct(line_integrals, line_integrals=True, paganin=delta_over_beta, **options)
