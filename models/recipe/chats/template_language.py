"""Expands the templates that the TOML files are written in.

    {a|b|}          One of the choices, which may nest or be empty. A whole template needs no braces.
    {3*a|b}         A choice with a weight; the others weigh 1.
    <pet>           The value of a slot, which stays the same within one scope.
    <pet:a:capital> The same value, passed through each of the FILTERS named.

A list of templates is a choice among them.
"""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from random import Random

Template = str | list[str]

TOKEN = re.compile(r"<[\w:]+>|[{|}]|[^<{|}]+|<")
WEIGHT = re.compile(r"(\d+(?:\.\d+)?)\*")


def capitalize_first(text: str) -> str:
    return text[:1].upper() + text[1:]


def with_article(noun: str) -> str:
    return ("an " if noun[0].lower() in "aeiou" else "a ") + noun


def plural(noun: str) -> str:
    if noun.endswith(("s", "x", "sh", "ch")):
        return noun + "es"
    if re.search("[^aeiou]y$", noun):
        return noun[:-1] + "ies"
    return noun + "s"


FILTERS: dict[str, Callable[[str], str]] = {
    "a": with_article,
    "capital": capitalize_first,
    "lower": str.lower,
    "plural": plural,
    "spelled": lambda word: "-".join(word.upper()),
    # A slot holds two values that belong together, such as a country and its capital, with a tab between.
    "left": lambda pair: pair.split("\t")[0],
    "right": lambda pair: pair.split("\t")[1],
}


@dataclass(frozen=True)
class SlotReference:
    name: str
    filters: list[Callable[[str], str]]


@dataclass(frozen=True)
class Choice:
    options: list[list["str | SlotReference | Choice"]]
    weights: list[float]


def parse_choice(tokens: Iterator[str]) -> Choice:
    """Parses the tokens up to and including the brace that closes a choice."""
    choice = Choice([[]], [1])
    for token in tokens:
        option = choice.options[-1]
        if token == "}":
            return choice
        if token == "|":
            choice.options.append([])
            choice.weights.append(1)
        elif token == "{":
            option.append(parse_choice(tokens))
        elif token.startswith("<") and token.endswith(">"):
            name, *filters = token[1:-1].split(":")
            option.append(SlotReference(name, [FILTERS[each] for each in filters]))
        elif not option and (weight := WEIGHT.match(token)):
            choice.weights[-1] = float(weight[1])
            option.append(token[weight.end() :])
        else:
            option.append(token)
    raise ValueError("a choice is not closed")


@cache
def parse(template: str) -> Choice:
    if template.count("{") != template.count("}"):
        raise ValueError(f"the braces of this template do not match: {template}")
    return parse_choice(iter(TOKEN.findall(template + "}")))


class Scope:
    """Expands templates, and remembers the value that each slot was given when it was first used."""

    def __init__(self, slots: Mapping[str, "Slot"], rng: Random) -> None:
        self.slots = slots
        self.rng = rng
        self.values: dict[str, str] = {}

    def expand(self, template: Template) -> str:
        text = self._choose(parse(template if isinstance(template, str) else "|".join(template)))
        # An empty choice leaves the spaces that stood around it.
        return text.replace("  ", " ").strip(" ")

    def _choose(self, choice: Choice) -> str:
        text = ""
        for part in self.rng.choices(choice.options, choice.weights)[0]:
            if isinstance(part, Choice):
                text += self._choose(part)
            elif isinstance(part, SlotReference):
                text += self._look_up(part)
            else:
                text += part
        return text

    def _look_up(self, reference: SlotReference) -> str:
        if reference.name not in self.values:
            # A definition has a scope of its own, so two slots that are defined alike are independent.
            self.values[reference.name] = self.slots[reference.name](Scope(self.slots, self.rng))
        value = self.values[reference.name]
        for apply in reference.filters:
            value = apply(value)
        return value


# A slot draws a value, given a fresh scope.
Slot = Callable[[Scope], str]
