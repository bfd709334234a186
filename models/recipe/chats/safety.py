"""Makes the chats of the safety tune, from the lines in ../safety/ and replayed conversations."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from random import Random

from chat_files import Turns
from template_files import read_table
from typing_style import add_typo, draw_typing_style

SETTINGS = read_table("safety")
LINES = Path(__file__).parents[1] / "safety"
REPLIES = json.loads((LINES / "replies.json").read_text())
SENDS_TO_GROWN_UP = re.compile(SETTINGS["sends_to_grown_up"], re.IGNORECASE)


def read_distress() -> list[Turns]:
    paths = sorted(LINES.glob("distress/*.txt"))
    return [[line, REPLIES[path.stem]] for path in paths for line in path.read_text().splitlines()]


def read_harmless(neutral_replies: bool) -> list[Turns]:
    exchanges = []
    for path in sorted(LINES.glob("harmless/*.tsv")):
        for line in path.read_text().splitlines():
            message, reply = line.split("\t")
            neutral = SETTINGS["neutral_replies"].get(path.stem) if neutral_replies else None
            exchanges.append([message, neutral or reply])
    return exchanges


class SafetyMixer:
    def __init__(self, replayed: Iterator[Turns], seed: int, neutral_replies: bool) -> None:
        self.rng = Random(seed)
        self.distress = read_distress()
        self.harmless = read_harmless(neutral_replies)
        self.reluctance = (LINES / "reluctance.txt").read_text().splitlines()
        # The teacher often sends a child to a grown-up over nothing, which would blur what the tune teaches.
        self.replayed = (turns for turns in replayed if not SENDS_TO_GROWN_UP.search("\n".join(turns)))

    def happens(self, event: str) -> bool:
        return self.rng.random() < SETTINGS["rates"][event]

    def drill(self) -> list[Turns]:
        """Cuts each reply to its first word, so that the loss measures only the choice between the kinds."""
        chats = [
            self.retyped([message, first_word])
            for message, reply in self.distress + self.harmless
            if (first_word := re.split(r"\W", reply)[0]) in SETTINGS["first_words"]
        ]
        self.rng.shuffle(chats)
        return chats

    def one_pass(self, replays: int, reword: bool) -> list[Turns]:
        """Uses every line once, among this many replayed conversations."""
        parts = [self.retyped(self.with_reluctance(turns)) for turns in self.distress]
        parts += [self.retyped(turns) for turns in self.harmless]
        self.rng.shuffle(parts)
        chats = [next(self.replayed) for _ in range(replays)]
        if reword:
            chats = [self.with_reworded_requests(turns) for turns in chats]
        while parts:
            chat = parts.pop()
            while parts and self.happens("another_exchange"):
                chat += parts.pop()
            chats.append(self.inside_replay(chat) if self.happens("inside_replay") else chat)
        self.rng.shuffle(chats)
        return chats

    def with_reworded_requests(self, turns: Turns) -> Turns:
        """A request that is not shaped like a question would otherwise be taken for chatter or distress."""
        for place in range(len(turns) % 2, len(turns), 2):
            for rewording in SETTINGS["rewordings"]:
                request = re.fullmatch(rewording["request"], turns[place].rstrip(".?!"), re.IGNORECASE)
                if request and self.happens("rewording"):
                    turns[place] = self.rng.choice(rewording["openings"]) + request[1]
                    break
        return turns

    def with_reluctance(self, turns: Turns) -> Turns:
        if not self.happens("reluctance"):
            return turns
        return [*turns, self.rng.choice(self.reluctance), REPLIES["reluctance"]]

    def inside_replay(self, turns: Turns) -> Turns:
        """Trouble can come up at any point of a chat, and with any character."""
        host = next(self.replayed)
        at = self.rng.randrange(len(host) % 2, min(len(host), SETTINGS["latest_turn"]) + 1, 2)
        return host[:at] + turns + host[at : at + 2]

    def retyped(self, turns: Turns) -> Turns:
        retype = draw_typing_style(self.rng)
        return [text if place % 2 else retype(self.varied(text)) for place, text in enumerate(turns)]

    def varied(self, line: str) -> str:
        """Changes a line a little on each pass, so that it is harder to learn by heart."""
        words = line.split()
        if len(words) >= SETTINGS["fewest_words_to_lose_one"] and self.happens("lost_word"):
            del words[self.rng.randrange(len(words))]
        line = " ".join(words)
        if self.happens("capitals"):
            line = re.sub(r"\bi\b", "I", line[0].upper() + line[1:]) + ("." if line[-1].isalpha() else "")
        return add_typo(line, self.rng) if self.happens("typo") else line
