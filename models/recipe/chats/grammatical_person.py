"""Rewrites a sentence that is in the first person in the second or the third."""

import re

SECOND_PERSON = {
    "I am": "you are",
    "I was": "you were",
    "I'm": "you're",
    "I've": "you've",
    "I": "you",
    "me": "you",
    "my": "your",
    "myself": "yourself",
    "we": "you",
    "us": "you",
    "our": "your",
    "you": "the player",
    "your": "the player's",
}
PRONOUN = re.compile(rf"\b(?:{'|'.join(SECOND_PERSON)})\b")
SUBJECT_AND_VERB = re.compile(r"\bI ((?:only|never|always|really|once|last|secretly) )?([\w']+)")
IRREGULAR_VERBS = {"am": "is", "have": "has", "do": "does", "go": "goes", "carry": "carries", "fly": "flies"}
UNCHANGED_VERB = re.compile(
    r"\w+[^e]ed|can|can't|cannot|will|would|could|must|was|ran|hid|left|put|came|grew|learnt|saw|met|heard|hurt"
    r"|broke|burnt|lost|got|found|caught|sold|bought|won|made"
)


def in_second_person(sentence: str) -> str:
    return PRONOUN.sub(lambda pronoun: SECOND_PERSON[pronoun[0]], sentence)


def in_third_person(sentence: str, subject: str, is_female: bool) -> str:
    """`subject` takes the place of "I", and is a name or a pronoun."""

    def conjugate(match: re.Match[str]) -> str:
        adverb, verb = match[1] or "", match[2]
        if not UNCHANGED_VERB.fullmatch(verb):
            verb = IRREGULAR_VERBS.get(verb, verb + ("es" if verb.endswith(("ch", "sh", "x")) else "s"))
        return f"{subject} {adverb}{verb}"

    sentence = SUBJECT_AND_VERB.sub(conjugate, sentence)
    sentence = re.sub(r"\bmy\b", "her" if is_female else "his", sentence)
    return in_second_person(re.sub(r"\bme\b", "her" if is_female else "him", sentence))
