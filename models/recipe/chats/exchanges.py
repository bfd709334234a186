"""Draws exchanges, each a user's turn and its reply, from the files in templates/."""

from arithmetic import PROBLEMS
from chat_files import Turns
from template_files import Table, TemplateFile
from template_language import Scope, capitalize_first


def expand_turns(scope: Scope, entry: Table, keys: tuple[str, ...] = ("user", "reply")) -> Turns:
    return [capitalize_first(scope.expand(entry[key])) for key in keys]


def draw_exchange(file: TemplateFile, group: str = "exchanges") -> Turns:
    entry, scope = file.choose(group), file.new_scope()
    if "numbers" in entry:
        scope.values = {slot: str(value) for slot, value in PROBLEMS[entry["numbers"]](file.rng).items()}
    return expand_turns(scope, entry, ("in_words" if "x_word" in scope.values else "user", "reply"))


def draw_with_follow_ups(file: TemplateFile) -> Turns:
    """Draws an exchange and, if the file has follow-ups, any number of those after it."""
    turns = draw_exchange(file)
    while file.rng.random() < file.table.get("follow_up_rate", 0):
        turns += draw_exchange(file, "follow_ups")
    return turns
