"""Retypes tidy lines as a child might type them. The words and the rates are in typing_style.toml."""

import re
from collections.abc import Callable
from random import Random

from template_files import read_table

STYLE = read_table("typing_style")
ABBREVIATED = re.compile(rf"\b(?:{'|'.join(STYLE['abbreviations'])})\b", re.IGNORECASE)


def add_typo(text: str, rng: Random) -> str:
    """Drops, swaps, doubles or replaces a letter inside one long word, if the text has one."""
    words = list(re.finditer("[a-z]{5,}", text))
    if not words:
        return text
    word = rng.choice(words)
    at = rng.randrange(word.start() + 1, word.end() - 1)
    letter, following = text[at], text[at + 1]
    replacement = rng.choice("aeiou") if letter in "aeiou" else letter
    typo = rng.choice([following, following + letter, letter * 2 + following, replacement + following])
    return text[:at] + typo + text[at + 2 :]


def draw_typing_style(rng: Random) -> Callable[[str], str]:
    """Draws one child's habits, and returns a function that retypes a line with them.

    Draw a style for each conversation, and pass all of its user's turns through it.
    """

    def happens(event: str) -> bool:
        return rng.random() < STYLE["rates"][event]

    lower_case = happens("lower_case")
    upper_case = not lower_case and happens("upper_case")
    unpunctuated = happens("unpunctuated")
    abbreviates = happens("abbreviates")

    def retype(text: str) -> str:
        if happens("prefix"):
            first = text[:1] if text.startswith(("I ", "I'")) else text[:1].lower()
            text = rng.choice(STYLE["prefixes"]) + first + text[1:]
        if abbreviates:
            text = ABBREVIATED.sub(lambda word: STYLE["abbreviations"][word[0].lower()], text)
        if unpunctuated and len(text) > 3:
            text = text.rstrip(".?! ") or text
            if lower_case and happens("no_commas_or_apostrophes"):
                text = re.sub("[',]", "", text).strip() or text
        elif text.endswith(("?", "!")) and happens("repeated_mark"):
            text += text[-1] * rng.randint(1, 3)
        if happens("typo"):
            text = add_typo(text, rng)
        if happens("suffix"):
            text += rng.choice(STYLE["suffixes"])
        return text.upper() if upper_case else text.lower() if lower_case else text

    return retype
