"""Draws a game character, whose system turn gives it some facts, and a player's chat with it."""

from chat_files import Turns
from exchanges import expand_turns
from template_files import Table, TemplateFile
from template_language import Scope


def draw_fact(file: TemplateFile) -> tuple[str, Table, Scope]:
    """Returns the subject of a fact, its templates, and the scope that holds its particulars."""
    entry, scope = file.choose("facts"), file.new_scope()
    return scope.expand(entry["subject"]), entry, scope


def draw_character_chat(file: TemplateFile) -> Turns:
    rng, settings, character = file.rng, file.table, file.new_scope()
    drawn = [draw_fact(file) for _ in range(rng.randint(*settings["fact_count"]))]
    facts = {subject: (scope, entry) for subject, entry, scope in drawn}
    notes = rng.choice(settings["separators"]).join(
        scope.expand(entry["fact"]) for scope, entry in facts.values()
    )
    turns = [f"{character.expand(settings['introduction'])} {notes}"]

    for _ in range(rng.randint(*settings["exchange_count"])):
        exchange = file.choose("exchanges")
        if exchange.get("asks") == "told":
            turns += expand_turns(*rng.choice(list(facts.values())))
        elif exchange.get("asks") == "untold":
            subject, entry, scope = draw_fact(file)
            if subject not in facts and not entry.get("only_if_told"):
                turns += expand_turns(scope, entry | exchange)
        else:
            turns += expand_turns(character, exchange)
    return turns
