"""How messages count and list things."""

from collections.abc import Iterable


def counted(count: int, noun: str) -> str:
    """`1 gene`, `2,000 genes`."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def some(items: Iterable[object], most: int = 6) -> str:
    """The first few items, and how many more there are."""
    listed = [str(item) for item in items]
    shown = ", ".join(item if len(item) <= 60 else item[:57] + "..." for item in listed[:most])
    return shown + (f" and {len(listed) - most:,} more" if len(listed) > most else "")


def listed(items: Iterable[str]) -> str:
    """`a, b and c`."""
    *others, last = [*items] or [""]
    return f"{', '.join(others)} and {last}" if others else last


def by_count(count: int, one: str, several: str) -> str:
    """The form of a verb that goes with a count."""
    return one if count == 1 else several
