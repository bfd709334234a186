#!/usr/bin/env python3
"""Prints lower-cased stories with the capitals that other stories suggest. All files are JSON Lines."""

import argparse
import json
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from story_files import read_stories

WORD = re.compile(r"([A-Za-z]+)")
NAMING = re.compile(r"\b(?:named|name is|name was) (?!the\b|it\b|him\b|her\b)([a-z]+)")

Context = tuple[str | None, ...]


@dataclass(frozen=True)
class Place:
    """A word and what stands around it, in lower case."""

    before: str
    gap: str
    word: str
    after: str

    def contexts(self) -> list[Context]:
        """The most telling first."""
        return [
            (self.before, self.gap, self.word, self.after),
            (None, self.gap, self.word, self.after),
            (self.before, self.gap, self.word, None),
            (None, self.gap, self.word, None),
        ]


def places(parts: list[str]) -> Iterator[tuple[int, Place]]:
    """`parts` has gaps at its even indices and words at its odd ones."""
    padded = ["", *(part.lower() for part in parts), ""]
    for i in range(1, len(parts), 2):
        yield i, Place(padded[i - 1], padded[i], padded[i + 1], padded[i + 3])


class Capitals:
    def __init__(self, stories: list[str]) -> None:
        self.votes: Counter[Context] = Counter()  # above 0 is for a capital
        for story in stories:
            parts = WORD.split(story)
            for i, place in places(parts):
                for context in [*place.contexts(), (place.gap,)]:
                    self.votes[context] += 1 if parts[i][0].isupper() else -1

    def wants_one(self, place: Place) -> bool:
        for context in place.contexts():
            if self.votes[context]:
                return self.votes[context] > 0
        return self.votes[(place.gap,)] > 0 or self.votes[(None, " ", place.word, None)] > 0

    def restore(self, story: str) -> str:
        names = set(NAMING.findall(story))
        parts = WORD.split(story)
        for i, place in places(parts):
            if (place.word in names and place.before not in ("a", "the")) or self.wants_one(place):
                parts[i] = parts[i].capitalize()
        return "".join(parts)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cased", type=Path)
    parser.add_argument("lowered", type=Path)
    arguments = parser.parse_args()
    capitals = Capitals(read_stories(arguments.cased))
    for story in read_stories(arguments.lowered):
        print(json.dumps({"text": capitals.restore(story)}))


if __name__ == "__main__":
    main()
