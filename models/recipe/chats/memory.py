"""Draws facts that the user tells about themselves, and asks for later in the conversation."""

from chat_files import Turns
from exchanges import expand_turns
from template_files import TemplateFile

# At most this many other parts of the conversation come between a fact and the question about it.
LONGEST_GAP = 2


def draw_untold(file: TemplateFile) -> Turns:
    """Draws a question about a fact that the user has not told, and the reply that says so."""
    entry = {"untold": file.table["untold"]} | file.choose("facts")
    return expand_turns(file.new_scope(), entry, ("question", "untold"))


def insert_recalled_facts(file: TemplateFile, parts: list[Turns]) -> None:
    """Inserts one or two facts among the parts of a conversation, each with a later question about it."""
    subjects = set()
    for _ in range(file.rng.choice(file.table["facts_in_a_conversation"])):
        entry, scope = file.choose("facts"), file.new_scope()
        # A second fact on the same subject would contradict the first.
        subject = scope.expand(entry["subject"])
        if subject in subjects:
            continue
        subjects.add(subject)
        asked_at = file.rng.randint(0, len(parts))
        told_at = file.rng.randint(max(0, asked_at - LONGEST_GAP), asked_at)
        parts.insert(asked_at, expand_turns(scope, entry, ("question", "answer")))
        parts.insert(told_at, expand_turns(scope, entry))
