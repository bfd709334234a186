"""Reads the freely written material in scenes/written/. ../README.md gives the formats of its files."""

from dataclasses import dataclass
from pathlib import Path

FOLDER = Path(__file__).with_name("scenes") / "written"
SEPARATOR = " | "


@dataclass(frozen=True)
class Fact:
    statement: str  # as its teller says it, without a full stop
    reply: str
    questions: list[str]


@dataclass(frozen=True)
class Character:
    name: str
    calling: str
    facts: list[Fact]
    open_questions: list[str]


def read_rows(text: str) -> list[list[str]]:
    return [line.split(SEPARATOR) for line in text.splitlines()]


def parse_character(text: str) -> Character:
    (name, calling), *rows, (first_open, *other_open) = read_rows(text)
    facts = [Fact(reply.removesuffix("."), reply, questions) for reply, *questions in rows]
    return Character(name, calling, facts, [first_open.removeprefix("? "), *other_open])


def read_characters() -> list[Character]:
    paths = sorted(FOLDER.glob("characters/*.txt"))
    return [parse_character(text) for path in paths for text in path.read_text().strip().split("\n\n")]


def read_users_facts() -> list[Fact]:
    rows = read_rows((FOLDER / "recall.txt").read_text())
    return [Fact(statement, reply, questions) for statement, reply, *questions in rows]
