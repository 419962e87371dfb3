"""How figures are spelt for people."""

import re
from collections.abc import Callable, Sequence

UNDEFINED = "undefined"


def percent(share: float | None) -> str:
    """One decimal, but never 100% or 0% for a share that only comes near."""
    if share is None:
        return UNDEFINED
    return f"{share:.0%}" if share in (0, 1) else f"{min(max(share, 0.001), 0.999):.1%}"


def decimal(value: float | None) -> str:
    return UNDEFINED if value is None else f"{value:z.2f}".replace("-", "−")


def clock(time_ms: int) -> str:
    minutes, seconds = divmod(round(time_ms / 1000), 60)
    return f"{minutes // 60}:{minutes % 60:02}:{seconds:02}" if minutes >= 60 else f"{minutes}:{seconds:02}"


def sentence(message: object) -> str:
    """An error's message, which is written to follow a colon, made to stand alone."""
    text = str(message)
    names_a_file = re.match(r"\S*\.\w+[,: ]", text)
    return (text if names_a_file else text[:1].upper() + text[1:]) + ("" if text.endswith(".") else ".")


def degrees(value: float | None) -> str:
    return UNDEFINED if value is None else f"{decimal(value)}°"


def angle_name(column: str) -> str:
    return column.replace("_", " ")


def p_value(p: float) -> str:
    return "< 0.001" if p < 0.001 else f"{p:.3f}"


def interval(bounds: Sequence[float] | None, spell: Callable[[float], str] = decimal) -> str:
    return f"{spell(bounds[0])} to {spell(bounds[1])}" if bounds else UNDEFINED


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"
