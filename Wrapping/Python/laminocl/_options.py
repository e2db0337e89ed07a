"""Python's face of the library's option tables: keywords in, and the text of the command line out."""

import inspect
import os
from collections.abc import Callable, Mapping
from functools import cache
from typing import Any, NamedTuple, TypeVar

import numpy as np

from . import _core
from ._arrays import open_array
from ._geometry import Array
from ._loans import lend_frames

Function = TypeVar("Function", bound=Callable[..., Any])

IMAGES = {"scan", "flats", "flats-after", "darks", "initial", "volume-mask", "sinogram-mask", "volume", "volumes"}
TABLES = {"angles", "vectors", "shifts", "positions"}
# The library lists these from x on, and numpy the other way round.
PER_AXIS = {
    "NX,NY,NZ": "nz, ny, nx",
    "X,Y,Z": "z, y, x",
    "S[,SY,SZ]": "z, y, x",
    "S[,SY[,SZ]]": "z, y, x",
    "R[,RY[,RZ]]": "z, y, x",
    "U[,V]": "v, u",
}


class Option(NamedTuple):
    name: str
    value: str
    help: str
    default: str
    is_required: bool


@cache
def list_options(function: str) -> dict[str, Option]:
    options = (Option(*fields) for fields in _core.list_options(function))
    return {"shape" if option.name == "size" else option.name.replace("-", "_"): option for option in options}


def is_path(value: object) -> bool:
    return isinstance(value, str | bytes | os.PathLike)


def format_value(keyword: str, value: Any) -> str:
    if is_path(value):
        text = os.fsdecode(value)
        if not text or "\0" in text or text.encode(errors="ignore").decode() != text:
            raise ValueError(f"`{keyword}` is empty, holds a null character, or is not UTF-8.")
        return text
    if isinstance(value, int | np.integer) and not isinstance(value, bool):
        return str(value)
    if isinstance(value, float | np.floating):
        return repr(float(value))
    if isinstance(value, np.ndarray) and value.ndim == 0:
        return format_value(keyword, value[()])
    raise TypeError(f"`{keyword}` cannot be {value!r}.")


def format_table(keyword: str, value: Any) -> str:
    """As the text of its file. A record keeps that, so the job can be replayed."""
    table = np.asarray(open_array(value)[0])
    if table.dtype.kind not in "iuf":
        raise TypeError(f"`{keyword}` must be a path, or an array of numbers.")
    if table.ndim != (1 if keyword == "angles" else 2):
        each = "number" if keyword == "angles" else "row"
        raise ValueError(f"`{keyword}` has the shape {table.shape}, but needs one {each} for each view or tile.")
    rows = (" ".join(map(repr, row)) for row in table.reshape(len(table), -1).astype(float).tolist())
    return "data:," + "degrees\n" * (keyword == "angles") + "\n".join(rows)


class Arguments:
    """A function's keywords as the library takes them. It keeps the arrays among them on loan."""

    def __init__(self, function: str, keywords: Mapping[str, Any]) -> None:
        self.texts: dict[str, list[str]] = {}
        self.loans: list[_core.Loan] = []
        self.arrays: list[Array] = []
        options = list_options(function)
        for keyword, value in keywords.items():
            if keyword not in options:
                import difflib

                near = ["shape"] if keyword == "size" else difflib.get_close_matches(keyword, options, 1)
                hint = f" Did you mean `{near[0]}`?" if near and near[0] in options else ""
                raise TypeError(f"{function}() has no keyword `{keyword}`.{hint}")
            if value is not None and (texts := self.convert(keyword, options[keyword], value)):
                self.texts[options[keyword].name] = texts
        for keyword, option in options.items():
            if option.is_required and option.name not in self.texts:
                raise TypeError(f"{function}() needs `{keyword}`.")

    def convert(self, keyword: str, option: Option, value: Any) -> list[str]:
        is_flag = isinstance(value, bool | np.bool_)
        if is_flag and option.value[:1] in ("", "["):
            return ["" if option.value else "true"] * int(value)
        if not option.value:
            raise TypeError(f"`{keyword}` must be True or False.")
        if option.name in IMAGES:
            several = option.value.endswith("...") and not is_path(value)
            return [self.name_image(keyword, image) for image in (value if several else [value])]
        if option.name in TABLES and not is_path(value):
            return [format_table(keyword, value)]
        if not (isinstance(value, tuple | list) or np.ndim(value) == 1):
            return [format_value(keyword, value)]
        items = [format_value(keyword, item) for item in value]
        return [",".join(items[::-1] if option.value in PER_AXIS else items)]

    def name_image(self, keyword: str, image: Any) -> str:
        if is_path(image):
            return format_value(keyword, image)
        if isinstance(image, np.ndarray):
            self.arrays.append(image)
        self.loans.append(lend_frames(keyword, image))
        return self.loans[-1].name


def document(function: str) -> Callable[[Function], Function]:
    """Spells out `**options` in a signature and a docstring, for `help` and for completion."""

    def decorate(own: Function) -> Function:
        signature = inspect.signature(own)
        parameters = [each for each in signature.parameters.values() if each.kind != each.VAR_KEYWORD]
        lines = []
        for keyword, option in list_options(function).items():
            if keyword not in signature.parameters:
                parameters.append(
                    inspect.Parameter(keyword, inspect.Parameter.KEYWORD_ONLY, default=None if option.value else False)
                )
                value = PER_AXIS.get(option.value, option.value or "bool") + " or array" * (
                    option.name in IMAGES | TABLES
                )
                default = f" The default is {option.default}." if option.default else ""
                lines.append(f"{keyword} : {value}\n    {option.help.rstrip('.')}.{default}")
        own.__signature__ = signature.replace(parameters=parameters)  # type: ignore[attr-defined]
        own.__doc__ = "\n".join([inspect.cleandoc(own.__doc__ or ""), "", "Options", "-------", *lines])
        return own

    return decorate
