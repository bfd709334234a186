"""Joins the teacher's dialogues and the templates into conversations, at the rates in mix.toml."""

import zlib
from collections.abc import Collection, Iterator
from pathlib import Path
from random import Random

from characters import draw_character_chat
from chat_files import DIALOGUE_KINDS, Turns, read_lines, turns_of
from exchanges import draw_exchange, draw_with_follow_ups
from memory import draw_untold, insert_recalled_facts
from template_files import TemplateFile, read_table
from typing_style import draw_typing_style

SETTINGS = read_table("mix")
TEMPLATE_KINDS = sorted(path.stem for path in Path(__file__).with_name("templates").glob("*.toml"))


def read_split(folder: Path, kind: str, held_out: bool) -> list[bytes]:
    """Reads one side of the split. A dialogue's checksum decides its side, so the seed has no say in it."""
    lines = read_lines(folder / f"{kind}.jsonl.gz")
    return [line for line in lines if (zlib.crc32(line) % SETTINGS["held_out_one_in"] == 0) == held_out]


class Mixer:
    def __init__(self, folder: Path, seed: int, held_out: bool, without: Collection[str]) -> None:
        # The split is part of the seed, or else both splits would draw the same templated exchanges.
        self.rng = Random(f"{seed} {held_out}")
        self.templates = {
            kind: TemplateFile(f"templates/{kind}", folder, self.rng)
            for kind in TEMPLATE_KINDS
            if kind not in without
        }
        # The lines are parsed only as they are used, which saves both time and memory.
        self.role_plays = read_split(folder, "role", held_out)
        self.dialogues = [
            line for kind in DIALOGUE_KINDS if kind != "role" for line in read_split(folder, kind, held_out)
        ]
        self.rng.shuffle(self.role_plays)
        self.rng.shuffle(self.dialogues)

    def conversations(self) -> Iterator[Turns]:
        """Yields conversations until the dialogues run out. No dialogue is used twice."""
        while self.dialogues:
            if turns := self.general_chat():
                yield self.retyped(turns)
            if self.happens("character_chat", needs="characters"):
                yield self.retyped(self.character_chat())
            if self.role_plays and self.happens("role_play"):
                yield self.retyped(turns_of(self.role_plays.pop()))

    def happens(self, event: str, needs: str | None = None) -> bool:
        return (needs is None or needs in self.templates) and self.rng.random() < SETTINGS["rates"][event]

    def general_chat(self) -> Turns:
        recalls = self.happens("recall", needs="memory")
        weights = dict(SETTINGS["weights"])
        if recalls:
            # "You haven't told me" could be false in a conversation where the user does tell something.
            del weights["memory"]

        parts = []
        for _ in range(self.rng.choice(SETTINGS["parts_in_a_conversation"])):
            if self.dialogues and self.happens("dialogue"):
                parts.append(turns_of(self.dialogues.pop()))
            else:
                parts.append(self.templated(weights))
            if parts[-1] and self.happens("reaction", needs="greetings"):
                parts.append(draw_exchange(self.templates["greetings"], "reactions"))
        if recalls:
            insert_recalled_facts(self.templates["memory"], parts)
        if self.happens("hello", needs="greetings"):
            parts.insert(0, draw_exchange(self.templates["greetings"], "hellos"))
        if self.happens("goodbye", needs="greetings"):
            parts.append(draw_exchange(self.templates["greetings"], "goodbyes"))

        turns = [turn for part in parts for turn in part]
        if turns and self.happens("system_turn"):
            turns.insert(0, self.rng.choice(SETTINGS["system_turns"]))
        return turns

    def character_chat(self) -> Turns:
        turns = draw_character_chat(self.templates["characters"])
        # A chat is drawn again if all of its questions were skipped, which leaves only the system turn.
        while len(turns) == 1:
            turns = draw_character_chat(self.templates["characters"])
        if self.happens("interruption"):
            at = self.rng.randrange(1, len(turns) + 1, 2)
            turns[at:at] = self.templated(SETTINGS["interruptions"])
        return turns

    def templated(self, weights: dict[str, float]) -> Turns:
        """Draws from one kind of template. The result is empty if all of these kinds were left out."""
        kinds = [kind for kind in weights if kind in self.templates]
        if not kinds:
            return []
        kind = self.rng.choices(kinds, [weights[kind] for kind in kinds])[0]
        file = self.templates[kind]
        return draw_untold(file) if kind == "memory" else draw_with_follow_ups(file)

    def retyped(self, turns: Turns) -> Turns:
        retype = draw_typing_style(self.rng)
        first_user_turn = len(turns) % 2
        turns[first_user_turn::2] = [retype(text) for text in turns[first_user_turn::2]]
        return turns
