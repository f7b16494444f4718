"""Disjoint groups of the numbers below some count."""

from collections import defaultdict
from collections.abc import Sequence


class Groups:
    def __init__(self, count: int) -> None:
        self._parent = list(range(count))
        self._size = [1] * count

    def join(self, first: int, second: int, limit: int | None = None) -> None:
        """Merge their groups, unless the result would have more than `limit` members."""
        first, second = self._root(first), self._root(second)
        size = self._size[first] + self._size[second]
        if first != second and (limit is None or size <= limit):
            self._parent[second] = first
            self._size[first] = size

    def join_all(self, members: Sequence[int]) -> None:
        for member in members[1:]:
            self.join(members[0], member)

    def members(self) -> list[list[int]]:
        groups = defaultdict(list)
        for member in range(len(self._parent)):
            groups[self._root(member)].append(member)
        return list(groups.values())

    def _root(self, member: int) -> int:
        while (parent := self._parent[member]) != member:
            self._parent[member] = self._parent[parent]
            member = parent
        return member
