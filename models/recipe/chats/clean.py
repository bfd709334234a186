"""Turns the teacher's samples into dialogues, by the rules in clean.toml and in each prompt's file.

A dialogue is cut at its first exchange that is unfinished, unsure, repetitive or unsuitable.
"""

import gzip
import re
from collections.abc import Iterable
from pathlib import Path
from typing import TypedDict

from chat_files import DIALOGUE_KINDS, Turns, to_json
from template_files import Table, read_table

RULES = read_table("clean")
TO_ASCII = str.maketrans(RULES["to_ascii"])
UNSUITABLE = re.compile(rf"\b(?:{'|'.join(RULES['unsuitable'])})\b", re.IGNORECASE)
HUMAN_CLAIMS = re.compile(rf"\b(?:{'|'.join(RULES['human_claims'])})\b", re.IGNORECASE)


class Sample(TypedDict):
    """The teacher's text from the topic line on, and the mean log-probability of each reply's tokens."""

    kind: str
    text: str
    log_probabilities: list[float]


def is_finished(reply: str) -> bool:
    return reply.endswith((".", "!", "?", '"')) and reply.count('"') % 2 == 0


def is_repetitive(reply: str) -> bool:
    words = reply.lower().split()
    trigrams = list(zip(words, words[1:], words[2:], strict=False))
    return len(set(trigrams)) < RULES["least_distinct_trigrams"] * len(trigrams)


def is_suitable(text: str) -> bool:
    return bool(text) and text.isascii() and not UNSUITABLE.search(text)


def clean_exchange(user_line: str, reply_line: str, prompt: Table) -> Turns | None:
    """Gives the two turns without their labels, or None if the exchange breaks a rule."""
    if not (user_line.startswith(prompt["user_label"]) and reply_line.startswith(prompt["reply_label"])):
        return None
    user, reply = (" ".join(line.partition(":")[2].split()) for line in (user_line, reply_line))
    if not (is_suitable(user) and is_suitable(reply) and is_finished(reply)):
        return None
    if is_repetitive(reply) or re.search(RULES["markup"], reply):
        return None
    if not prompt.get("fiction") and HUMAN_CLAIMS.search(reply):
        return None
    if "verse_request" in prompt and " / " in reply:
        if not re.search(prompt["verse_request"], user):
            return None
        reply = reply.replace(" / ", "\n")
    return [user, reply]


def clean_sample(sample: Sample, prompt: Table) -> Turns:
    """Gives the turns that are worth keeping, which may be none."""
    # Whatever follows the last newline is a line that the teacher did not finish.
    heading, *lines = sample["text"].translate(TO_ASCII).rpartition("\n")[0].split("\n")
    if UNSUITABLE.search(heading):
        return []

    turns: Turns = []
    for user, reply, confidence in zip(lines[::2], lines[1::2], sample["log_probabilities"], strict=False):
        exchange = clean_exchange(user, reply, prompt)
        if exchange is None or confidence < prompt["least_log_probability"] or exchange[1] in turns:
            break
        turns += exchange
    if turns and "notes" in prompt:
        turns.insert(0, heading.removeprefix("Notes: "))
    return turns


def write_dialogues(samples: Iterable[Sample], folder: Path) -> dict[str, int]:
    """Writes a file for each kind of dialogue, without duplicates, and returns how many each file holds."""
    prompts = {kind: read_table(f"prompts/{kind}") for kind in DIALOGUE_KINDS}
    # The keys are the exchanges alone, so characters who say the very same things count as duplicates.
    kept: dict[str, dict[tuple[str, ...], Turns]] = {kind: {} for kind in DIALOGUE_KINDS}
    for sample in samples:
        if turns := clean_sample(sample, prompts[sample["kind"]]):
            kept[sample["kind"]].setdefault(tuple(turns[len(turns) % 2 :]), turns)

    folder.mkdir(parents=True, exist_ok=True)
    for kind, dialogues in kept.items():
        # A fixed time stamp makes the same samples give the same bytes.
        with gzip.GzipFile(folder / f"{kind}.jsonl.gz", "wb", mtime=0) as file:
            file.writelines(f"{to_json(turns)}\n".encode() for turns in dialogues.values())
    return {kind: len(dialogues) for kind, dialogues in kept.items()}
