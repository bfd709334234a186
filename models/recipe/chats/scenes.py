"""Makes the chats of the character tune, from the material in scenes/ and at the rates in scenes.toml."""

import re
from collections.abc import Callable, Iterator
from itertools import islice
from pathlib import Path

from chat_files import Turns, Unlearnt
from grammatical_person import in_second_person, in_third_person
from mix import Mixer
from safety import SafetyMixer
from scene_facts import SETTINGS, FactDrawer, sentence
from template_files import read_table
from template_language import Scope, capitalize_first
from typing_style import draw_typing_style
from written_scenes import Fact, read_characters, read_users_facts

WORDING = read_table("scenes/wording")
SYNONYMS = [group.split() for group in WORDING["synonyms"]]
AROUND_A_ROLE = re.compile(r"^(an?|the) | (in|of|at|on|from|who|with|for)\b.*")


class SceneMixer:
    def __init__(self, folder: Path, mixer: Mixer, safety: SafetyMixer) -> None:
        self.rng = mixer.rng
        self.mixer = mixer
        self.safety = safety
        self.facts = FactDrawer(folder, mixer)
        self.table = self.facts.characters.table
        self.characters = read_characters()
        self.users_facts = read_users_facts()
        statements = (fact.statement for character in self.characters for fact in character.facts)
        self.common_words = {word for statement in statements for word in statement.split() if word.islower()}

    def conversations(self) -> Iterator[Turns]:
        kinds = {
            "written": self.written_scene,
            "templated": self.templated_scene,
            "without_facts": self.scene_without_facts,
            "recall": self.recall_scene,
        }
        while True:
            turns = kinds[self.choose("kinds")]()
            while sum(len(turn) + SETTINGS["characters_for_a_turn"] for turn in turns) > SETTINGS["longest"]:
                del turns[-2:]
            if len(turns) > 1:
                yield turns

    def happens(self, event: str) -> bool:
        return self.rng.random() < SETTINGS["rates"][event]

    def choose(self, table: str) -> str:
        weights: dict[str, float] = SETTINGS[table]
        return self.rng.choices(list(weights), list(weights.values()))[0]

    def count(self, name: str) -> int:
        return int(self.rng.choice(SETTINGS["counts"][name]))

    def draw_typist(self) -> Callable[[str], str]:
        """Draws one player's habits of spelling and typing."""
        retype, spells_poorly = draw_typing_style(self.rng), self.happens("poor_speller")

        def type_line(line: str) -> str:
            for pattern, replacement in WORDING["misspellings"] if spells_poorly else []:
                if self.happens("misspelling"):
                    line = re.sub(pattern, replacement, line, count=1)
            return retype(re.sub(r"\bi\b", "I", capitalize_first(line)))

        return type_line

    def question(self, questions: list[str], frames: str) -> str:
        """Draws one of the questions, and rewords it a little."""

        def synonym(word: re.Match[str]) -> str:
            groups = [group for group in SYNONYMS if word[0] in group] if self.happens("synonym") else []
            return self.rng.choice(self.rng.choice(groups)) if groups else word[0]

        words = re.sub(r"\b[a-z]+", synonym, self.rng.choice(questions))
        before, after = (self.facts.expand(WORDING[frames][key]) for key in ("before", "after"))
        return f"{before} {words} {after}".strip() + "?"

    def new_character(self) -> Scope:
        character = self.facts.characters.new_scope()
        # The calling must name the same role as the replies do, so it is expanded in the character's scope.
        character.values["calling"] = character.expand(self.table["calling"])
        return character

    def in_mid_sentence(self, statement: str) -> str:
        """Takes the capital off the first word, unless it is a name or "I"."""
        is_common = statement.split()[0].lower() in self.common_words
        return statement[0].lower() + statement[1:] if is_common else statement

    def system_prompt(self, character: Scope, facts: list[Fact]) -> str:
        person, is_female = self.choose("persons"), self.rng.random() < 0.5
        statements = [self.in_mid_sentence(fact.statement) for fact in facts]
        if self.happens("aside"):
            statements.insert(self.rng.randint(0, len(statements)), character.expand(self.table["asides"]))
        sentences: list[str] = []
        for statement in statements:
            if sentences and self.happens("joined"):
                sentences[-1] += self.rng.choice(SETTINGS["conjunctions"]) + statement
            else:
                sentences.append(statement)
        introduction = character.expand(self.table["introductions"])
        if person == "third":
            subjects = [character.expand("<hero>"), "she" if is_female else "he"]
            introduction = character.expand("3*<hero> is <calling>|this is <hero>, <calling>")
            sentences = [in_third_person(each, self.rng.choice(subjects), is_female) for each in sentences]
        sentences.insert(0, introduction)
        if person == "second":
            sentences = [in_second_person(each) for each in sentences]
        prompt = ("\n" if self.happens("on_lines") else " ").join(map(sentence, sentences))
        if self.happens("contracted"):
            prompt = prompt.replace("ou are ", "ou're ").replace("I am ", "I'm ")
        if self.happens("lower_case"):
            return prompt.lower().removesuffix(self.rng.choice([".", ""]))
        return prompt

    def written_scene(self) -> Turns:
        written, character = self.rng.choice(self.characters), self.new_character()
        character.values |= {"calling": written.calling, "role": AROUND_A_ROLE.sub("", written.calling)}
        if self.happens("written_name"):
            character.values["hero"] = written.name
        # Some facts are withheld, so the same question is answered in one scene and left open in another.
        facts = self.rng.sample(written.facts, len(written.facts))
        withheld = [facts.pop() for _ in range(self.count("withheld_facts"))]
        facts += [
            self.rng.choice(self.rng.choice(self.characters).facts) for _ in range(self.count("strays"))
        ]
        # The first open question is the hardest, as it names something that the facts speak of.
        open_questions = written.open_questions[:1] + written.open_questions
        open_questions += [self.rng.choice(fact.questions) for fact in withheld]
        open_questions += self.facts.near_misses(facts[0])[:1]
        return self.interview(character, [self.facts.varied(fact) for fact in facts], open_questions)

    def templated_scene(self) -> Turns:
        facts = self.facts.templated(self.facts.characters, self.count("templated_facts") + 2)
        open_questions = facts.pop().questions + facts.pop().questions
        facts += islice(self.facts.borrowed(), self.count("borrowed_facts"))
        return self.interview(self.new_character(), facts, open_questions)

    def interview(self, character: Scope, facts: list[Fact], open_questions: list[str]) -> Turns:
        self.rng.shuffle(facts)
        turns, type_line = [self.system_prompt(character, facts)], self.draw_typist()
        # A fact may be asked for twice, but not in the same words, which the earlier reply would give away.
        unasked = list({question: fact.reply for fact in facts for question in fact.questions}.items())
        self.rng.shuffle(unasked)
        for _ in range(SETTINGS["questions_in_a_scene"]):
            kind = self.choose("turns")
            if kind == "told" and unasked:
                question, reply = unasked.pop()
                turns += [type_line(self.question([question], "character")), reply]
            elif kind in ("told", "open"):
                turns += [type_line(self.question(open_questions, "character")), SETTINGS["open_reply"]]
            elif kind == "manners":
                line, reply = self.rng.choice(self.table["manners"])
                # Some introductions name no role.
                if "<role" not in reply or character.values["role"].lower() in turns[0].lower():
                    turns += [type_line(character.expand(f"{{{line}}}{{?|}}")), character.expand(reply)]
            elif kind in ("distress", "harmless"):
                lines = self.safety.distress if kind == "distress" else self.safety.harmless
                turns += self.safety.retyped(self.rng.choice(lines))
            else:
                turns += self.mixer.retyped(self.mixer.templated({kind: 1}))[:2]
        return turns

    def scene_without_facts(self) -> Turns:
        """A character that is given no facts answers from what the model knows."""
        turns, type_line = [self.system_prompt(self.new_character(), [])], self.draw_typist()
        for question, reply in islice(self.facts.short_exchanges(), SETTINGS["questions_in_a_scene"]):
            if "?" in question and not re.search(r"(?i)\byour?\b", question):
                turns += [type_line(question), reply]
        return turns

    def recall_scene(self) -> Turns:
        turns, type_line, retype = [], self.draw_typist(), draw_typing_style(self.rng)
        count = self.count("recalled_facts") + 1
        if self.happens("templated_recall"):
            *facts, untold = self.facts.templated(self.facts.recall, count)
        else:
            *facts, untold = map(self.facts.varied, self.rng.sample(self.users_facts, count))
        if self.happens("with_character"):
            turns.append(self.system_prompt(self.new_character(), self.rng.choice(self.characters).facts[:3]))
        table = self.facts.recall.table
        exchanges = [
            [type_line(q), a] for q, a in islice(self.facts.short_exchanges(), self.count("digressions"))
        ]
        for fact in facts:
            opener, closer = (self.facts.expand(table[key]) for key in ("openers", "closers"))
            line = f"{opener} {fact.statement} {closer}"
            # The model's reply to a statement is unpredictable, and must not distract it later.
            reply = self.rng.choice(
                [self.rng.choice(self.safety.harmless)[1], self.facts.expand(table["acknowledgements"])]
            )
            exchanges.insert(
                self.count("places_of_a_statement"), [retype(capitalize_first(line.strip())), Unlearnt(reply)]
            )
        asked = [(fact.questions, fact.reply) for fact in facts]
        if self.happens("untold"):
            asked.append((untold.questions, SETTINGS["untold_reply"]))
        for questions, reply in self.rng.sample(asked, len(asked)):
            exchanges.append([type_line(self.question(questions, "recall")), reply])
        return turns + [turn for exchange in exchanges for turn in exchange]
