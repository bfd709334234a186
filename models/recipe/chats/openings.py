"""Draws the openings that the teacher continues: a topic, and often the first words or the first question."""

import re
from collections.abc import Iterator
from pathlib import Path
from random import Random
from typing import TypedDict

from template_files import Table, TemplateFile, read_word_lists


class Opening(TypedDict):
    kind: str
    text: str
    exchanges: int


def is_plain(line: str, vocabulary: set[str]) -> bool:
    """Tells whether each word is short, or is in the vocabulary with an ending of up to three letters."""
    return all(
        len(word) < 4 or any(word[: len(word) - ending] in vocabulary for ending in range(4))
        for word in re.findall("[a-z]+", line.lower())
    )


def read_collected_lines(source: Table, folder: Path) -> list[str]:
    """Reads an optional list of lines that people wrote, and keeps those that a child might type."""
    if not (folder / "lists" / f"{source['list']}.txt").exists():
        return []
    lines = [line for line in read_word_lists([source["list"]], folder) if re.search("[A-Za-z]", line)]
    if "except" in source:
        lines = [line for line in lines if not re.search(source["except"], line)]
    if "vocabulary" in source:
        known = " ".join([source["common_words"], *read_word_lists(source["vocabulary"], folder)])
        vocabulary = set(re.findall("[a-z]+", known.lower()))
        lines = [line for line in lines if is_plain(line, vocabulary)]
    return lines


def keyword(line: str) -> str:
    """Guesses a question's topic, as the longest of its last three words."""
    return max(re.findall("[A-Za-z]+", line)[-3:], key=len)


def draw_openings(kind: str, folder: Path, seed: int, limit: int | None) -> Iterator[Opening]:
    rng = Random(f"{seed} {kind}")
    file = TemplateFile(f"prompts/{kind}", folder, rng)
    collected = read_collected_lines(file.table["collected"], folder) if "collected" in file.table else []
    if not collected:
        file.table["openings"] = [entry for entry in file.table["openings"] if not entry.get("collected")]

    for _ in range(file.table["count"] if limit is None else limit):
        entry, scope = file.choose("openings"), file.new_scope()
        if entry.get("collected"):
            line = rng.choice(collected)
            scope.values = {"line": line, "keyword": keyword(line)}
        text = scope.expand(entry["text"])
        if "notes" in file.table:
            notes = rng.sample(file.table["notes"], rng.randint(*file.table["note_count"]))
            text = " ".join([text, *(file.new_scope().expand(note) for note in notes)])
        text += f"\n{file.table['user_label']}"
        if "question" in entry:
            text += f" {scope.expand(entry['question'])}\n{file.table['reply_label']}"
        elif first_words := scope.expand(entry.get("first_words", "")):
            text += f" {first_words}"
        exchanges = rng.choice(entry.get("exchanges") or file.table["exchanges"])
        yield Opening(kind=kind, text=text, exchanges=exchanges)
