"""A store of bounded size."""

from collections import OrderedDict
from collections.abc import Callable, Hashable


class Recent[K: Hashable, V]:
    """When it is full, it forgets what was used longest ago."""

    def __init__(self, most_bytes: int, bytes_of: Callable[[V], int]) -> None:
        self._room = most_bytes
        self._bytes_of = bytes_of
        self._values: OrderedDict[K, V] = OrderedDict()

    def get(self, key: K) -> V | None:
        if key in self._values:
            self._values.move_to_end(key)
        return self._values.get(key)

    def put(self, key: K, value: V) -> None:
        self._forget(key)
        self._values[key] = value
        self._room -= self._bytes_of(value)
        while self._room < 0:
            self._forget(next(iter(self._values)))

    def forget_if(self, unwanted: Callable[[V], bool]) -> None:
        for key in [key for key, value in self._values.items() if unwanted(value)]:
            self._forget(key)

    def _forget(self, key: K) -> None:
        if key in self._values:
            self._room += self._bytes_of(self._values.pop(key))
