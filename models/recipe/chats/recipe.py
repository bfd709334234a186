#!/usr/bin/env python3
"""Makes the chats that `assistant` and `chat` are trained on. See ../README.md for the steps."""

import argparse
import signal
from itertools import islice
from pathlib import Path

from chat_files import to_json
from mix import TEMPLATE_KINDS, Mixer


def run_mix(arguments: argparse.Namespace) -> None:
    mixer = Mixer(arguments.folder, arguments.seed, arguments.held_out, arguments.without)
    for turns in islice(mixer.conversations(), arguments.limit):
        print(to_json(turns))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    commands = parser.add_subparsers(required=True)
    mix = commands.add_parser("mix", help="join dialogues and templates into conversations")
    mix.set_defaults(run=run_mix)
    mix.add_argument("folder", type=Path)
    mix.add_argument("--seed", type=int, default=1)
    mix.add_argument("--held-out", action="store_true")
    mix.add_argument("--limit", type=int)
    mix.add_argument("--without", nargs="+", default=[], choices=TEMPLATE_KINDS)
    arguments = parser.parse_args()
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    arguments.run(arguments)


if __name__ == "__main__":
    main()
