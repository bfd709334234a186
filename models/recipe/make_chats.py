#!/usr/bin/env python3
"""Prints the chats that turn `stories` into `chat`, as JSON Lines. phrases.json is model-written."""

import argparse
import json
import random
import re
from collections import Counter, defaultdict
from dataclasses import dataclass
from pathlib import Path

from story_files import read_stories

PHRASES = json.loads(Path(__file__).with_name("phrases.json").read_text(encoding="utf-8"))
OPENING = 120  # characters, in which a story must name its topic
MOST_FOR_A_TOPIC = 30
HERO = re.compile(r"\b[Aa]n? (?:[a-z]+,? ){0,3}?([a-z]+) (?:named|called) ([A-Z][a-z]+)")
AFTER_ARTICLE = r"\b(?:[Aa]n?|[Tt]he|his) ([a-z]{3,})"
LOWER_CASE_WORD = re.compile(r"\b[a-z]+\b")
GRIM = re.compile(
    r"\b(guns?|kill\w*|die[ds]?|dead|death|blood\w*|stab\w*|shoot\w*|drown\w*|hate[ds]?|stupid)\b"
)
PEOPLE = {"boy", "girl", "man", "woman", "lady", "child"}

Exchange = tuple[str, str]


@dataclass(frozen=True)
class Mix:
    longest_story: int  # characters
    patterns: list[str]
    open_requests: int
    small_talk: int
    unstopped: float  # the share of the user's lines that lose their last mark
    lowered: float


# Nearly all scored tokens of the first lie deep in a story, so the second dwells on how a reply begins.
MIXES = {
    "long": Mix(800, [*PHRASES["story_about"], "{topic}"], 300, 3000, 0.35, 0.3),
    "brief": Mix(560, PHRASES["story_about"] + PHRASES["tale_about"], 120, 6000, 0.5, 0.5),
}


def words(text: str) -> list[str]:
    return LOWER_CASE_WORD.findall(text.lower())


def find_nouns(stories: list[str]) -> set[str]:
    """Singular words that often end a clause when they follow an article, as adjectives do not."""
    text = " ".join(stories)
    uses = Counter(re.findall(AFTER_ARTICLE, text))
    endings = Counter(re.findall(AFTER_ARTICLE + r"(?:[.,!?]| was | said| named)", text))
    nouns = {word for word, count in endings.items() if count >= 5 and count > 0.15 * uses[word]}
    return {noun for noun in nouns if not (noun.endswith("s") and noun[:-1] in uses)} - {"time", "day"}


def with_article(noun: str) -> str:
    return f"{'an' if noun[0] in 'aeiou' else 'a'} {noun}"


def topics_of(story: str, nouns: set[str]) -> list[str]:
    counts = Counter(LOWER_CASE_WORD.findall(story))
    early = dict.fromkeys(LOWER_CASE_WORD.findall(story[:OPENING]))
    return [word for word in early if word in nouns and counts[word] >= 3]


def recast(story: str, old: str, new: str) -> str:
    story = re.sub(rf"\b[Aa]n? {old}\b", with_article(new), story)
    return re.sub(rf"\b{old}\b", new, story)


class Requests:
    """Pairs stories with requests for them."""

    def __init__(self, stories: list[str], mix: Mix, rng: random.Random) -> None:
        self.mix = mix
        self.rng = rng
        self.nouns = find_nouns(stories)
        self.plurals = {word for story in stories for word in words(story) if word.endswith("s")}
        self.stories = [
            story for story in stories if len(story) <= mix.longest_story and not GRIM.search(story)
        ]
        heroes = [hero for story in stories if (hero := HERO.search(story))]
        self.creatures = sorted({hero[1] for hero in heroes} & self.nouns - PEOPLE)
        self.names = sorted({hero[2] for hero in heroes})

    def ask(self, topic: str, story: str) -> Exchange:
        return self.rng.choice(self.mix.patterns).format(topic=topic), story

    def phrase(self, noun: str) -> str:
        plural = f"{noun}s" if f"{noun}s" in self.plurals else noun
        return self.rng.choices([with_article(noun), f"the {noun}", plural, noun], [12, 2, 3, 1])[0]

    def any_kind(self) -> str:
        return self.rng.choice(self.creatures if self.rng.random() < 0.7 else sorted(self.nouns))

    def by_topic(self) -> list[Exchange]:
        """Common topics are capped, or the model would hardly learn the rare ones."""
        about = defaultdict(list)
        for story in self.stories:
            for topic in topics_of(story, self.nouns):
                about[topic].append(story)
        exchanges = []
        for topic, stories in about.items():
            for story in self.rng.sample(stories, min(len(stories), MOST_FOR_A_TOPIC)):
                others = [other for other in topics_of(story, self.nouns) if other != topic]
                asked = self.phrase(topic)
                if others and self.rng.random() < 0.25:
                    asked += f" and {with_article(self.rng.choice(others))}"
                exchanges.append(self.ask(asked, story))
        return exchanges

    def by_hero(self) -> list[Exchange]:
        """A new name or kind for the hero can only be learnt by reading the request."""
        exchanges = []
        for story in self.stories:
            hero = HERO.search(story[:OPENING])
            if not hero or (hero[1] in PEOPLE and self.rng.random() < 0.85):
                continue
            kind = hero[1] if hero[1] in PEOPLE else self.any_kind()
            name = self.rng.choice(self.names)
            story = re.sub(rf"\b{hero[2]}\b", name, recast(story, hero[1], kind))
            named = f"{with_article(kind)} {self.rng.choice(['named', 'called'])} {name}"
            by_name = kind in PEOPLE or self.rng.random() < 0.2
            exchanges.append(
                self.ask(self.rng.choice([named, named, name]) if by_name else self.phrase(kind), story)
            )
        return exchanges

    def open_ones(self, count: int) -> list[Exchange]:
        return [
            (self.rng.choice(PHRASES["any_story"]), story) for story in self.rng.sample(self.stories, count)
        ]


def small_talk(count: int, names: list[str], rng: random.Random) -> list[Exchange]:
    pairs = [(said, kind["assistant"]) for kind in PHRASES["small_talk"] for said in kind["user"]]
    return [
        (said.format(name=rng.choice(names)), rng.choice(answers))
        for said, answers in rng.choices(pairs, k=count)
    ]


def instructions(path: Path, stories: list[str], rng: random.Random) -> list[Exchange]:
    """An answer is kept if it is made of the stories' words. To the rest, the model is to own up."""
    known = {word for story in stories for word in words(story)}
    exchanges = []
    for record in json.loads(path.read_text(encoding="utf-8")):
        answer = record["output"]
        simple = answer.isascii() and known.issuperset(words(answer)) and not re.search(r"\d", answer)
        question = f"{record['instruction']} {record['input']}".strip()
        exchanges.append((question, answer if simple else rng.choice(PHRASES["too_hard"])))
    return exchanges


def as_typed(text: str, mix: Mix, rng: random.Random) -> str:
    if rng.random() < mix.unstopped:
        text = text.rstrip(".!?")
    return text.lower() if rng.random() < mix.lowered else text


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("mix", choices=MIXES)
    parser.add_argument("instructions", type=Path, help="a JSON array of instruction, input and output")
    parser.add_argument("stories", type=Path, nargs="+")
    arguments = parser.parse_args()
    mix, rng = MIXES[arguments.mix], random.Random(1)
    stories = [story for path in arguments.stories for story in read_stories(path)]
    requests = Requests(stories, mix, rng)
    exchanges = (
        requests.by_topic() + requests.by_hero() + requests.by_hero() + requests.open_ones(mix.open_requests)
    )
    exchanges += small_talk(mix.small_talk, requests.names, rng) + instructions(
        arguments.instructions, stories, rng
    )
    rng.shuffle(exchanges)
    while exchanges:
        messages = (
            [{"role": "system", "content": rng.choice(PHRASES["system"])}] if rng.random() < 0.15 else []
        )
        for _ in range(min(len(exchanges), rng.choice([1, 1, 2, 3]))):
            said, answer = exchanges.pop()
            messages += [
                {"role": "user", "content": as_typed(said, mix, rng)},
                {"role": "assistant", "content": answer},
            ]
        print(json.dumps({"messages": messages}))


if __name__ == "__main__":
    main()
