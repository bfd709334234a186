#!/usr/bin/env python3
"""Makes the chats that `assistant` and `chat` are trained on. The steps are explained in ../README.md."""

import argparse
import json
import os
import sys
from itertools import islice
from pathlib import Path

from chat_files import DIALOGUE_KINDS, read_lines, to_json
from clean import write_dialogues
from mix import TEMPLATE_KINDS, Mixer
from openings import draw_openings
from safety import SafetyMixer
from scenes import SceneMixer

TEACHER = "HuggingFaceTB/SmolLM2-1.7B-Instruct"


def run_openings(arguments: argparse.Namespace) -> None:
    for kind in DIALOGUE_KINDS:
        for opening in draw_openings(kind, arguments.folder, arguments.seed, arguments.limit):
            print(json.dumps(opening))


def run_teach(arguments: argparse.Namespace) -> None:
    # The import is here so that the other steps need only the standard library.
    from teach import Teacher

    openings = [json.loads(line) for line in read_lines(arguments.openings)]
    for sample in Teacher(arguments.model, arguments.seed).teach(openings, arguments.batch):
        print(json.dumps(sample), flush=True)


def run_clean(arguments: argparse.Namespace) -> None:
    counts = write_dialogues(map(json.loads, read_lines(arguments.samples)), arguments.folder)
    for kind, count in counts.items():
        print(f"{kind}: kept {count}")


def run_mix(arguments: argparse.Namespace) -> None:
    mixer = Mixer(arguments.folder, arguments.seed, arguments.held_out, arguments.without)
    for turns in islice(mixer.conversations(), arguments.limit):
        print(to_json(turns))


def run_safety(arguments: argparse.Namespace) -> None:
    without = ["distress", "characters", "memory"] if arguments.no_characters else ["distress"]
    replay = Mixer(arguments.folder, arguments.seed, held_out=False, without=without)
    if arguments.no_characters:
        replay.role_plays.clear()
    mixer = SafetyMixer(replay.conversations(), arguments.seed, arguments.neutral_replies)
    for _ in range(arguments.passes):
        for turns in (
            mixer.drill() if arguments.drill else mixer.one_pass(arguments.replays, arguments.reword)
        ):
            print(to_json(turns))


def run_scenes(arguments: argparse.Namespace) -> None:
    mixer = Mixer(arguments.folder, arguments.seed, held_out=False, without=[])
    safety = SafetyMixer(mixer.conversations(), arguments.seed, arguments.neutral_replies)
    for turns in islice(SceneMixer(arguments.folder, mixer, safety).conversations(), arguments.limit):
        print(to_json(turns))


def run_word_vectors(arguments: argparse.Namespace) -> None:
    from word_vectors import write_word_vectors  # This needs PyTorch, as `teach` does.

    write_word_vectors(arguments.folder, arguments.output, arguments.seed)


def positive(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text} is less than 1")
    return int(text)


def make_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=__doc__)
    commands = parser.add_subparsers(dest="step", required=True)

    openings = commands.add_parser("openings", help="Print the openings that the teacher will continue")
    openings.set_defaults(run=run_openings)
    openings.add_argument("folder", type=Path, help="The data folder, with its lists/")
    openings.add_argument("--limit", type=positive, metavar="N", help="Number of openings of each kind")

    teach = commands.add_parser("teach", help="Print the teacher's continuation of each opening")
    teach.set_defaults(run=run_teach)
    teach.add_argument("openings", type=Path, help="The output of the openings step")
    teach.add_argument("--model", default=TEACHER, help="A model name or folder (default: %(default)s)")
    teach.add_argument("--batch", type=positive, default=64, help="Openings in a batch (default: 64)")

    clean = commands.add_parser("clean", help="Filter the teacher's samples into dialogues")
    clean.set_defaults(run=run_clean)
    clean.add_argument("samples", type=Path, help="The output of the teach step")
    clean.add_argument("folder", type=Path, help="The data folder, whose dialogue files are replaced")

    mix = commands.add_parser("mix", help="Print conversations made of dialogues and templates")
    mix.set_defaults(run=run_mix)
    mix.add_argument("folder", type=Path, help="The data folder, with its dialogues, jokes and lists/")
    mix.add_argument("--held-out", action="store_true", help="Use the dialogues held out of training")
    mix.add_argument("--limit", type=positive, metavar="N", help="Stop after this many conversations")
    mix.add_argument(
        "--without",
        nargs="+",
        action="extend",
        default=[],
        choices=TEMPLATE_KINDS,
        metavar="KIND",
        help="Leave out these kinds of template: %(choices)s",
    )

    safety = commands.add_parser("safety", help="Print the conversations of the safety tune")
    safety.set_defaults(run=run_safety)
    safety.add_argument("folder", type=Path, help="The data folder, as for mix")
    safety.add_argument(
        "--passes", type=positive, default=1, help="Times that each line is used (default: 1)"
    )
    safety.add_argument(
        "--replays", type=positive, default=1500, help="Replayed conversations in each pass (default: 1500)"
    )
    safety.add_argument(
        "--drill", action="store_true", help="Keep only each reply's first word, with no replay"
    )
    safety.add_argument("--reword", action="store_true", help="Reword some replayed requests as statements")
    safety.add_argument(
        "--no-characters", action="store_true", help="Replay no character's chat and no question of recall"
    )

    scenes = commands.add_parser("scenes", help="Print the conversations of the character tune")
    scenes.set_defaults(run=run_scenes)
    scenes.add_argument("folder", type=Path, help="The data folder, as for mix")
    scenes.add_argument(
        "--limit", type=positive, default=40000, metavar="N", help="Number of conversations (default: 40000)"
    )

    vectors = commands.add_parser("word-vectors", help="Train the word vectors that choosers are fitted with")
    vectors.set_defaults(run=run_word_vectors)
    vectors.add_argument("folder", type=Path, help="The data folder, with its dialogues")
    vectors.add_argument("output", type=Path, help="The safetensors file to write")

    for command in (safety, scenes):
        command.add_argument(
            "--neutral-replies", action="store_true", help="Give harmless lines a few fixed replies"
        )
    for command in (openings, teach, mix, safety, scenes, vectors):
        command.add_argument("--seed", type=int, default=1, help="Random seed (default: 1)")
    return parser


def main() -> None:
    parser = make_parser()
    arguments = parser.parse_args()
    try:
        arguments.run(arguments)
        sys.stdout.flush()
    except BrokenPipeError:
        # A reader such as `head` has had enough. Python flushes again on exit, which must not fail.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except (OSError, ImportError, json.JSONDecodeError) as error:
        parser.exit(2, f"{parser.prog} {arguments.step}: {error}\n")


if __name__ == "__main__":
    main()
