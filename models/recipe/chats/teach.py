"""Has the teacher continue openings into dialogues. This needs PyTorch."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import groupby
from statistics import fmean

import torch
from clean import Sample
from openings import Opening
from template_files import Table, read_table
from transformers import AutoModelForCausalLM, AutoTokenizer

SETTINGS = read_table("teach")


@dataclass
class Draft:
    """A dialogue being written. Line 0 is its topic; odd lines are the user's, and even ones are replies."""

    opening: Opening
    line: int
    tokens: list[int] = field(default_factory=list)
    log_probabilities: dict[int, list[float]] = field(default_factory=dict)
    finished: bool = False

    def append(self, token: int, log_probability: float, newlines: int) -> None:
        self.tokens.append(token)
        self.log_probabilities.setdefault(self.line, []).append(log_probability)
        self.line += newlines
        self.finished = self.line > 2 * self.opening["exchanges"]

    def reply_log_probabilities(self) -> list[float]:
        """Gives the mean for each reply that was written to its end."""
        ended = [self.log_probabilities.get(line, [0.0]) for line in range(2, self.line, 2)]
        return [round(fmean(values), 3) for values in ended]


def sample_tokens(log_probabilities: torch.Tensor, settings: list[Table]) -> torch.Tensor:
    """Samples a token for each row, with that row's settings. Min-p is applied before the temperature."""
    temperature, min_p = (
        log_probabilities.new_tensor([[row[name]] for row in settings]) for name in ("temperature", "min_p")
    )
    floor = log_probabilities.amax(-1, keepdim=True) + min_p.log()
    logits = log_probabilities.masked_fill(log_probabilities < floor, -torch.inf) / temperature
    return torch.multinomial(logits.softmax(-1), 1)


class Teacher:
    def __init__(self, name: str, seed: int) -> None:
        self.tokenizer = AutoTokenizer.from_pretrained(name, padding_side="left")
        self.tokenizer.pad_token = self.tokenizer.eos_token
        device, precision = ("cuda", torch.bfloat16) if torch.cuda.is_available() else ("cpu", torch.float32)
        self.model = AutoModelForCausalLM.from_pretrained(name).to(device, precision)
        torch.manual_seed(seed)

    def teach(self, openings: Iterable[Opening], batch_size: int) -> Iterator[Sample]:
        for kind, group in groupby(openings, key=lambda opening: opening["kind"]):
            prompt, alike = read_table(f"prompts/{kind}"), list(group)
            for start in range(0, len(alike), batch_size):
                for draft in self.continue_batch(prompt, alike[start : start + batch_size]):
                    text = draft.opening["text"] + self.tokenizer.decode(draft.tokens)
                    yield Sample(kind=kind, text=text, log_probabilities=draft.reply_log_probabilities())

    def prefix(self, prompt: Table) -> str:
        """Puts the worked examples at the start of the teacher's own turn, so that it writes one more."""
        chat = [
            {"role": "system", "content": SETTINGS["system"]},
            {"role": "user", "content": prompt["task"]},
        ]
        request = self.tokenizer.apply_chat_template(chat, tokenize=False, add_generation_prompt=True)
        return f"{request}{prompt['examples'].strip()}\n\n"

    @torch.inference_mode()
    def continue_batch(self, prompt: Table, openings: list[Opening]) -> list[Draft]:
        drafts = [Draft(opening, line=opening["text"].count("\n")) for opening in openings]
        by_parity = [SETTINGS["reply"] | {"temperature": prompt["reply_temperature"]}, SETTINGS["user"]]
        prefix = self.prefix(prompt)
        texts = [prefix + opening["text"] for opening in openings]
        inputs = self.tokenizer(texts, add_special_tokens=False, padding=True, return_tensors="pt")
        tokens, mask = inputs.input_ids.to(self.model.device), inputs.attention_mask.to(self.model.device)
        cache = None

        for _ in range(SETTINGS["max_new_tokens"]):
            # The padding is on the left, so positions are counted from each row's first real token.
            positions = (mask.cumsum(-1) - 1).clamp(min=0)[:, -tokens.shape[1] :]
            output = self.model(
                tokens, attention_mask=mask, position_ids=positions, past_key_values=cache, logits_to_keep=1
            )
            log_probabilities = output.logits[:, -1].float().log_softmax(-1)
            tokens = sample_tokens(log_probabilities, [by_parity[draft.line % 2] for draft in drafts])
            chosen = log_probabilities.gather(-1, tokens)
            for draft, [token], [value] in zip(drafts, tokens.tolist(), chosen.tolist(), strict=True):
                draft.finished |= token == self.tokenizer.eos_token_id
                if not draft.finished:
                    draft.append(token, value, self.tokenizer.decode([token]).count("\n"))
            if all(draft.finished for draft in drafts):
                break
            cache, mask = output.past_key_values, torch.cat([mask, torch.ones_like(tokens)], dim=-1)
        return drafts
