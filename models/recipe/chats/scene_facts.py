"""Draws the facts of a scene: freely written ones, templated ones, and the teacher's answers."""

import re
from collections.abc import Iterator
from pathlib import Path

from chat_files import Turns, turns_of
from grammatical_person import in_second_person
from mix import Mixer
from safety import SENDS_TO_GROWN_UP
from template_files import TemplateFile, read_table
from template_language import capitalize_first
from written_scenes import Fact

SETTINGS = read_table("scenes")
MOST_DRAWS = 200
QUESTIONS_OF_A_TEMPLATE = 3
FUNCTION_WORDS = "|".join(read_table("scenes/wording")["function_words"].split())
KEYWORD = re.compile(rf"\b(?!(?:{FUNCTION_WORDS})\b)[a-z]{{4,}}\b")
NAME_OR_NUMBER = re.compile(r"(?<=[a-z] )(?!\w+day\b)[A-Z][a-z]+\b|\b\d+\b")
# A sentence of the teacher's can be a character's fact if it is short and speaks of nobody who is present.
BORROWABLE = re.compile(r"(?!.*\b(?:I|[Yy]our?|[Mm]y|me|It|They|Yes|No)\b)([^.!?\n]{20,70})\.(?: |$)")


def sentence(text: str) -> str:
    return ". ".join(map(capitalize_first, text.split(". "))) + "."


def with_word_replaced(fact: Fact, old: str, new: str) -> Fact:
    def replace(text: str) -> str:
        return re.sub(rf"\b{old}(?=s?\b)", new, text, flags=re.IGNORECASE)

    questions = [replace(question) for question in fact.questions]
    return Fact(replace(fact.statement), capitalize_first(replace(fact.reply)), questions)


class FactDrawer:
    def __init__(self, folder: Path, mixer: Mixer) -> None:
        self.rng = mixer.rng
        self.dialogues = mixer.dialogues
        self.characters = TemplateFile("scenes/characters", folder, self.rng)
        self.recall = TemplateFile("scenes/recall", folder, self.rng, slots_from="scenes/characters")

    def expand(self, template: str) -> str:
        return self.characters.new_scope().expand(template)

    def varied(self, fact: Fact) -> Fact:
        """Changes some words of a written fact, so that the model cannot learn it by heart."""
        for old in NAME_OR_NUMBER.findall(fact.reply):
            if self.rng.random() < SETTINGS["rates"]["new_name_or_number"]:
                digits = range(max(2, 10 ** (len(old) - 1)), 10 ** len(old))
                new = str(self.rng.choice(digits)) if old.isdigit() else self.expand("<name>")
                fact = with_word_replaced(fact, old, new)
        keywords = KEYWORD.findall(fact.reply)
        if not keywords or self.rng.random() >= SETTINGS["rates"]["new_noun"]:
            return fact
        # A paraphrase may depend on the old word, so only the questions that quote the fact are kept.
        quoting = [each for each in fact.questions if set(keywords) & set(KEYWORD.findall(each))]
        quoted = Fact(fact.statement, fact.reply, quoting)
        return (
            with_word_replaced(quoted, self.rng.choice(keywords), self.expand("<noun>")) if quoting else fact
        )

    def near_misses(self, fact: Fact) -> list[str]:
        """Turns the questions that quote a fact into open ones, by changing what they are about."""
        questions = []
        for question in fact.questions:
            if quoted := [word for word in KEYWORD.findall(fact.reply.lower()) if word in question.split()]:
                questions.append(question.replace(quoted[0], self.expand("<noun>")))
        return questions

    def templated(self, file: TemplateFile, count: int) -> list[Fact]:
        """Draws facts on different subjects. Some share a template, which makes them easy to confuse."""
        facts: list[Fact] = []
        taken: set[str] = set()
        templates = self.rng.choice(file.table["facts"])
        while len(facts) < count:
            if self.rng.random() >= SETTINGS["rates"]["same_template"]:
                templates = self.rng.choice(file.table["facts"])
            scope = file.new_scope()
            subjects = scope.expand(templates[0]).split(", ")
            if taken.isdisjoint(subjects):
                taken.update(subjects)
                statement = scope.expand(templates[1])
                reply = sentence(in_second_person(statement) if file is self.recall else statement)
                questions = [scope.expand(templates[2]) for _ in range(QUESTIONS_OF_A_TEMPLATE)]
                facts.append(Fact(statement, reply, questions))
        return facts

    def short_exchanges(self) -> Iterator[Turns]:
        """Draws the teacher's exchanges that leave room for the rest of a scene."""
        for _ in range(MOST_DRAWS):
            question, reply = turns_of(self.rng.choice(self.dialogues))[:2]
            is_short = len(question + reply) <= SETTINGS["longest_digression"]
            if is_short and not SENDS_TO_GROWN_UP.search(reply):
                yield [question, reply]

    def borrowed(self) -> Iterator[Fact]:
        """Takes questions and answers from the teacher, whose vocabulary is the widest."""
        for question, reply in self.short_exchanges():
            found = BORROWABLE.match(reply)
            if found and re.fullmatch(r"[\w ',]+\?", question):
                yield Fact(found[1], f"{found[1]}.", [question[:-1]])
