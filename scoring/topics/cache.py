"""Caches the results of work on a slide, keyed by the slide's content."""

import hashlib
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Protocol, TypeVar

_T = TypeVar("_T")
_CHUNK = 512


class Cache(Protocol):
    """A store of bytes by key, which may drop any entry at any time."""

    def get(self, keys: Sequence[bytes]) -> dict[bytes, bytes]: ...

    def put(self, entries: Mapping[bytes, bytes]) -> None: ...


class NoCache:
    """A cache that stores nothing."""

    def get(self, keys: Sequence[bytes]) -> dict[bytes, bytes]:
        return {}

    def put(self, entries: Mapping[bytes, bytes]) -> None:
        pass


def remembered(
    cache: Cache, kind: str, items: Sequence[_T], compute: Callable[[list[_T]], Iterable[bytes]]
) -> Iterator[bytes]:
    """Yield each item's result, computing only those not in the cache. An item's key is its `repr`.

    `kind` must change whenever `compute` does. Results come in chunks, so memory does not grow with items.
    """
    for start in range(0, len(items), _CHUNK):
        chunk = items[start : start + _CHUNK]
        keys = [hashlib.blake2b(f"{kind}\0{item!r}".encode(), digest_size=16).digest() for item in chunk]
        known = cache.get(keys)
        missing = {key: item for key, item in zip(keys, chunk, strict=True) if key not in known}
        if missing:
            fresh = dict(zip(missing, compute(list(missing.values())), strict=True))
            cache.put(fresh)
            known |= fresh
        yield from (known[key] for key in keys)
