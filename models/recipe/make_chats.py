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
MOST_FOR_A_TOPIC = 30
COMMON_NOUNS = 300
HERO = re.compile(r"\b[Aa]n? (?:[a-z]+,? ){0,3}?([a-z]+) (?:named|called) ([A-Z][a-z]+)")
AFTER_ARTICLE = r"\b(?:[Aa]n?|[Tt]he|his) ([a-z]{3,})"
LOWER_CASE_WORD = re.compile(r"\b[a-z]+\b")
GRIM = re.compile(
    r"\b(guns?|kill\w*|die[ds]?|dead|death|blood\w*|stab\w*|shoot\w*|drown\w*|hate[ds]?|stupid)\b"
)
SPOKEN = re.compile(r'"([A-Z][^"\n]{8,70}?[.,!?])')
PEOPLE = {"boy", "girl", "man", "woman", "lady", "child"}

Exchange = tuple[str, str]


@dataclass(frozen=True)
class Mix:
    longest_story: int  # characters
    open_requests: int
    announcements: int
    small_talk: int
    troubles: int
    remarks: int


# In the order of training. The first has no stories, and teaches how to read a request.
MIXES = {
    "drill": Mix(0, 0, 100000, 4000, 4000, 2000),
    "long": Mix(800, 300, 0, 3000, 3000, 2000),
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


def first_sentence(story: str) -> str:
    """A story must name its topic here, or the model learns to begin without reading the request."""
    return re.split(r"[.!?]", story, maxsplit=1)[0]


def topics_of(story: str, nouns: set[str]) -> list[str]:
    counts = Counter(LOWER_CASE_WORD.findall(story))
    early = dict.fromkeys(LOWER_CASE_WORD.findall(first_sentence(story)))
    return [word for word in early if word in nouns and counts[word] >= 3]


def recast(story: str, old: str, new: str) -> str:
    story = re.sub(rf"\b[Aa]n? {old}\b", with_article(new), story)
    return re.sub(rf"\b{old}\b", new, story)


class Requests:
    """Pairs stories with requests for them."""

    def __init__(self, stories: list[str], mix: Mix, rng: random.Random) -> None:
        self.rng = rng
        self.nouns = find_nouns(stories)
        self.plurals = {word for story in stories for word in words(story) if word.endswith("s")}
        self.stories = [
            story for story in stories if len(story) <= mix.longest_story and not GRIM.search(story)
        ]
        heroes = [hero for story in stories if (hero := HERO.search(story))]
        self.creatures = sorted({hero[1] for hero in heroes} & self.nouns - PEOPLE)
        uses = Counter(word for story in stories for word in set(words(story)) & self.nouns)
        self.common_nouns = sorted(sorted(uses), key=lambda noun: -uses[noun])[:COMMON_NOUNS]
        self.names = sorted({hero[2] for hero in heroes})

    def ask(self, asked: str, announced: str, story: str) -> Exchange:
        """The reply says its topic first, spelt as the story will spell it, which keeps the story to it."""
        patterns = PHRASES["just_the_topic" if self.rng.random() < 0.5 else "story_about"]
        reply = f"{PHRASES['announcement'].format(topic=announced)}\n{story}"
        return self.rng.choice(patterns).format(topic=asked), reply.rstrip()

    def phrase(self, noun: str) -> tuple[str, str]:
        """As a user may put it, and as it is announced."""
        plural = f"{noun}s" if f"{noun}s" in self.plurals else noun
        described = with_article(f"{self.rng.choice(PHRASES['adjectives'])} {noun}")
        forms = [with_article(noun), described, f"the {noun}", f"my {noun}", plural, noun]
        return self.rng.choices(forms, [7, 2, 1, 1, 3, 8])[0], with_article(noun)

    def any_kind(self) -> str:
        kinds = self.rng.choices([self.creatures, PHRASES["heroes"], self.common_nouns], [3, 3, 4])[0]
        return str(self.rng.choice(kinds))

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
                asked, announced = self.phrase(topic)
                if others and self.rng.random() < 0.25:
                    asked += f" and {with_article(self.rng.choice(others))}"
                exchanges.append(self.ask(asked, announced, story))
        return exchanges

    def by_hero(self) -> list[Exchange]:
        """A new name or kind for the hero can only be learnt by reading the request."""
        exchanges = []
        for story in self.stories:
            hero = HERO.search(first_sentence(story))
            if not hero or (hero[1] in PEOPLE and self.rng.random() < 0.85):
                continue
            kind = hero[1] if hero[1] in PEOPLE else self.any_kind()
            name = self.rng.choice(self.names)
            story = re.sub(rf"\b{hero[2]}\b", name, recast(story, hero[1], kind))
            named = f"{with_article(kind)} {self.rng.choice(['named', 'called'])} {name}"
            by_name = kind in PEOPLE or self.rng.random() < 0.2
            asked, announced = self.phrase(kind)
            if by_name:
                asked = announced = self.rng.choice([named, named, named, name])
            exchanges.append(self.ask(asked, announced, story))
        return exchanges

    def announcements(self, count: int) -> list[Exchange]:
        """With no story after it, an announcement teaches a topic in a sixth of the tokens."""
        return [self.ask(*self.phrase(self.any_kind()), "") for _ in range(count)]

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


def troubles(count: int, rng: random.Random) -> list[Exchange]:
    trouble = PHRASES["trouble"]

    def line() -> str:
        person = rng.choice(trouble["people"])
        text: str = rng.choice(trouble["lines"]).format(
            state=rng.choice(trouble["states"]).format(person=person),
            person=person,
            deed=rng.choice(trouble["deeds"]),
            wish=rng.choice(trouble["wishes"]),
            cry=rng.choice(trouble["cries"]),
        )
        return text[0].upper() + text[1:]

    return [(line(), rng.choice(trouble["assistant"])) for _ in range(count)]


def remarks(count: int, stories: list[str], rng: random.Random) -> list[Exchange]:
    """The stories' speech stands for all that no list foresees, which must get no cheerful answer."""
    spoken = {said.rstrip(",") for story in stories for said in SPOKEN.findall(story)}
    foreseen = {"hi", "hello", "thank", "thanks", "bye", "goodbye", "story", "name", "yes"}
    lines = sorted(said for said in spoken if len(words(said)) > 2 and foreseen.isdisjoint(words(said)))
    return [(said, rng.choice(PHRASES["not_understood"])) for said in rng.sample(lines, count)]


def as_typed(text: str, rng: random.Random) -> str:
    if rng.random() < 0.5:
        text = text.rstrip(".!?")
    return text.lower() if rng.random() < 0.5 else text[0].upper() + text[1:]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("mix", choices=MIXES)
    parser.add_argument("instructions", type=Path, help="a JSON array of instruction, input and output")
    parser.add_argument("stories", type=Path, nargs="+")
    arguments = parser.parse_args()
    mix, rng = MIXES[arguments.mix], random.Random(1)
    stories = [story for path in arguments.stories for story in read_stories(path)]
    requests = Requests(stories, mix, rng)
    exchanges = requests.by_topic() + requests.open_ones(mix.open_requests)
    exchanges += requests.by_hero() + requests.by_hero() + requests.by_hero()
    exchanges += requests.announcements(mix.announcements) + small_talk(mix.small_talk, requests.names, rng)
    exchanges += troubles(mix.troubles, rng) + remarks(mix.remarks, stories, rng)
    exchanges += instructions(arguments.instructions, stories, rng)
    rng.shuffle(exchanges)
    while exchanges:
        messages = (
            [{"role": "system", "content": rng.choice(PHRASES["system"])}] if rng.random() < 0.15 else []
        )
        turns = [exchanges.pop() for _ in range(min(len(exchanges), rng.choice([1, 1, 2, 3])))]
        if rng.random() < 0.1:
            greetings = PHRASES["small_talk"][0]
            turns.insert(0, (rng.choice(greetings["user"]), rng.choice(greetings["assistant"])))
        for said, answer in turns:
            messages += [
                {"role": "user", "content": as_typed(said, rng)},
                {"role": "assistant", "content": answer},
            ]
        print(json.dumps({"messages": messages}))


if __name__ == "__main__":
    main()
