"""The edits of the coding room. `room/draft.js` applies them in just the same way."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from itertools import pairwise
from operator import itemgetter
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, Field, model_validator

Time = Annotated[int, Field(ge=0, le=2**31)]
Layers = dict[str, list[list[Any]]]  # each with rows of [onset, offset, text] in order


class Patch(BaseModel):
    """All that a layer has between `from` and `to` is replaced with `rows`."""

    layer: Literal["looks", "open", "comments", "reviewed"]
    start: Time = Field(alias="from")
    end: Time = Field(alias="to")
    rows: list[tuple[Time, Time, Annotated[str, Field(max_length=500, pattern=r"^[^\x00]*$")]]]

    @model_validator(mode="after")
    def in_order(self) -> Self:
        edges = [self.start, *(time for row in self.rows for time in row[:2]), self.end]
        if (
            self.start >= self.end
            or any(a > b for a, b in pairwise(edges))
            or any(row[0] == row[1] for row in self.rows)
        ):
            raise ValueError("its rows must last, be in order, and lie within it")
        return self


def apply(layers: Layers, patches: Iterable[dict[str, Any]]) -> Layers:
    """In place, so that replaying a whole draft costs little more than reading it."""
    for patch in patches:
        rows, start, end = layers.setdefault(patch["layer"], []), patch["from"], patch["to"]
        first, last = bisect_right(rows, start, key=itemgetter(1)), bisect_left(rows, end, key=itemgetter(0))
        before = [[rows[first][0], start, rows[first][2]]] if first < last and rows[first][0] < start else []
        after = [[end, *rows[last - 1][1:]]] if first < last and rows[last - 1][1] > end else []
        rows[first:last] = [*before, *map(list, patch["rows"]), *after]
    return layers
