"""Distils a sentence encoder into a vector for each common English word, which choosers are fitted with.

The vectors are trained so that their sum over a sentence points the same way as the encoder's embedding.
"""

import csv
import re
from collections import Counter
from itertools import groupby
from pathlib import Path
from random import Random

import torch
from chat_files import DIALOGUE_KINDS, turns_of
from clean import is_suitable
from mix import read_split
from safetensors.torch import save_file
from safety import read_harmless
from torch.nn.functional import normalize
from transformers import AutoModel, AutoTokenizer
from written_scenes import read_characters

ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
EVALUATION = Path(__file__).parents[2] / "evaluation" / "choosing"

WORDS = 16_000
DIMENSIONS = 192
LONGEST_SENTENCE = 14  # in words
SENTENCES_PER_WORD = 24
# A word's count decides whether it gets a vector. These weights favour what players type over names.
WRITTEN_WEIGHT = 20
CAPITALISED_WEIGHT = 0.05
# These are harmless in the dialogues, which are about animals, but look rude in a project's list of words.
RUDE_ALONE = ("cock", "tits", "sperm", "booby")

EPOCHS = 4
BATCH = 4096
LEARNING_RATE = 0.01
INT2_SCALE = 0.498  # of a row's RMS, as in src/quant/quantiser.h

Sentence = tuple[str, ...]


def split_words(text: str) -> Sentence:
    return tuple(re.findall("[A-Za-z]+", text.replace("'", "")))


def read_written() -> list[Sentence]:
    lines = [message for message, _ in read_harmless(neutral_replies=False)]
    for character in read_characters():
        lines += character.open_questions
        lines += [line for fact in character.facts for line in (fact.reply, *fact.questions)]
    return list(dict.fromkeys(map(split_words, lines)))


def read_dialogues(folder: Path) -> list[Sentence]:
    turns = (
        turn for kind in DIALOGUE_KINDS for line in read_split(folder, kind, False) for turn in turns_of(line)
    )
    return list(dict.fromkeys(split_words(part) for turn in turns for part in re.split(r"[.!?]\s", turn)))


def read_evaluation() -> set[Sentence]:
    rows = (row for path in EVALUATION.glob("*/*.csv") for row in csv.reader(path.read_text().splitlines()))
    return {split_words(text.lower()) for text, _ in rows}


def commonest_words(written: list[Sentence], dialogues: list[Sentence]) -> list[str]:
    counts: dict[str, float] = {}
    for sentences, weight in ((written, WRITTEN_WEIGHT), (dialogues, 1)):
        for word, count in Counter(word for sentence in sentences for word in sentence).items():
            share = 1 if word.islower() else CAPITALISED_WEIGHT
            counts[word.lower()] = counts.get(word.lower(), 0) + weight * share * count
    suitable = (word for word in counts if is_suitable(word) and word not in RUDE_ALONE)
    return sorted(suitable, key=lambda word: -counts[word])[:WORDS]


def covering_sentences(sentences: list[Sentence], words: list[str]) -> list[Sentence]:
    """Picks short sentences until each word has enough of them, and skips those of the evaluation sets."""
    wanted = Counter(dict.fromkeys(words, SENTENCES_PER_WORD))
    excluded = read_evaluation()
    kept = []
    for sentence in sentences:
        lower = tuple(word.lower() for word in sentence)
        if len(lower) <= LONGEST_SENTENCE and lower not in excluded and any(wanted[w] > 0 for w in lower):
            wanted.subtract(lower)
            kept.append(lower)
    return kept


class Encoder:
    def __init__(self) -> None:
        self.tokenizer = AutoTokenizer.from_pretrained(ENCODER)
        self.model = AutoModel.from_pretrained(ENCODER).to(torch.bfloat16)

    @torch.no_grad()
    def embed(self, texts: list[str]) -> torch.Tensor:
        """Returns mean-centred embeddings of length 1. Texts are batched by length, to avoid padding."""
        tokens = self.tokenizer(texts)["input_ids"]
        embeddings = torch.empty(len(texts), self.model.config.hidden_size)
        by_length = sorted(range(len(texts)), key=lambda row: len(tokens[row]))
        for _, alike in groupby(by_length, key=lambda row: len(tokens[row])):
            for rows in torch.tensor(list(alike)).split(256):
                states = self.model(torch.tensor([tokens[row] for row in rows])).last_hidden_state
                embeddings[rows] = normalize(states.float().mean(1))
        return normalize(embeddings - embeddings.mean(0))


def train_vectors(words: list[str], sentences: list[Sentence]) -> torch.Tensor:
    """The vectors are scaled so that a sentence's sum, over the root of its length, has a mean norm of 1."""
    encoder = Encoder()
    targets = torch.cat([encoder.embed(words), encoder.embed([" ".join(each) for each in sentences])])
    principal_axes = torch.linalg.eigh(targets.T @ targets).eigenvectors[:, -DIMENSIONS:]
    targets = targets @ principal_axes

    ids = {word: number for number, word in enumerate(words)}
    padding = len(words)
    texts = [(word,) for word in words] + sentences
    inputs = torch.tensor(
        [
            [ids.get(word, padding) for word in text] + [padding] * (LONGEST_SENTENCE - len(text))
            for text in texts
        ]
    )
    bag = torch.nn.EmbeddingBag.from_pretrained(
        targets[: padding + 1].clone(), freeze=False, mode="sum", padding_idx=padding
    )
    batches = [rows for _ in range(EPOCHS) for rows in torch.randperm(len(texts)).split(BATCH)]
    optimiser = torch.optim.Adam(bag.parameters(), LEARNING_RATE)
    schedule = torch.optim.lr_scheduler.LinearLR(optimiser, 1, 0, len(batches))
    for rows in batches:
        optimiser.zero_grad()
        (1 - torch.cosine_similarity(bag(inputs[rows]), targets[rows])).mean().backward()
        optimiser.step()
        schedule.step()

    lengths = torch.tensor([len(sentence) for sentence in sentences])
    norms = bag(inputs[len(words) :]).norm(dim=1) / lengths.sqrt()
    return (bag.weight[:padding] / norms.mean()).detach()


def write_word_vectors(folder: Path, output: Path, seed: int) -> None:
    torch.manual_seed(seed)
    written, dialogues = read_written(), read_dialogues(folder)
    words = commonest_words(written, dialogues)
    for sentences in (written, dialogues):
        Random(seed).shuffle(sentences)
    vectors = train_vectors(words, covering_sentences(written + dialogues, words))

    # A weight has two bits, for the levels -3, -1, 1 and 3, and a byte holds four of them.
    scales = INT2_SCALE * vectors.square().mean(1).sqrt()
    codes = (vectors / (2 * scales[:, None]) + 2).floor().clamp(0, 3).view(len(words), -1, 4)
    packed = (codes @ torch.tensor([1.0, 4, 16, 64])).to(torch.uint8)
    save_file({"vectors": packed, "vectors.scales": scales.half()}, output, {"words": " ".join(words)})
