"""Draws numbers and works out the answers, for the templates that name a function here as their `numbers`.

Each function returns the values of some slots. By convention, x and y are given and z is the answer.
"""

from collections.abc import Callable
from random import Random

Numbers = dict[str, int | str]

NUMBER_WORDS = "zero one two three four five six seven eight nine ten eleven twelve"
UPPER_BOUNDS = (10, 10, 20, 20, 50, 100)
SHARE_IN_WORDS = 0.15


def operation(x: int, y: int, z: int, rng: Random) -> Numbers:
    """Adds the operands as the user types them, which for small ones is sometimes in words."""
    words = NUMBER_WORDS.split()
    if max(x, y) < len(words) and rng.random() < SHARE_IN_WORDS:
        return {"x": x, "y": y, "z": z, "x_word": words[x], "y_word": words[y]}
    return {"x": x, "y": y, "z": z}


def addition(rng: Random) -> Numbers:
    bound = rng.choice(UPPER_BOUNDS)
    x, y = rng.randint(0, bound), rng.randint(0, bound)
    return operation(x, y, x + y, rng)


def subtraction(rng: Random) -> Numbers:
    bound = rng.choice(UPPER_BOUNDS)
    y, x = sorted([rng.randint(0, bound), rng.randint(0, bound)])
    return operation(x, y, x - y, rng)


def multiplication(rng: Random) -> Numbers:
    x, y = rng.randint(0, 12), rng.randint(0, 12)
    return operation(x, y, x * y, rng)


def division(rng: Random) -> Numbers:
    z, y = rng.randint(0, 12), rng.randint(1, 12)
    return operation(z * y, y, z, rng)


def small_sum(rng: Random) -> Numbers:
    x, y = rng.randint(2, 12), rng.randint(2, 9)
    return {"x": x, "y": y, "z": x + y}


def successor(rng: Random) -> Numbers:
    x = rng.randint(1, 99)
    return {"x": x, "z": x + 1}


def double(rng: Random) -> Numbers:
    x = rng.randint(0, 50)
    return {"x": x, "z": 2 * x}


def square(rng: Random) -> Numbers:
    x = rng.randint(1, 12)
    return {"x": x, "z": x * x}


def maximum(rng: Random) -> Numbers:
    x, y = rng.sample(range(1, 100), 2)
    return {"x": x, "y": y, "z": max(x, y)}


def parity(rng: Random) -> Numbers:
    x = rng.randint(1, 99)
    return {"x": x, "z": "odd" if x % 2 else "even"}


def counting(rng: Random) -> Numbers:
    x = rng.randint(3, 14)
    return {"x": x, "z": ", ".join(str(number) for number in range(1, x + 1))}


PROBLEMS: dict[str, Callable[[Random], Numbers]] = {
    "addition": addition,
    "subtraction": subtraction,
    "multiplication": multiplication,
    "division": division,
    "small_sum": small_sum,
    "successor": successor,
    "double": double,
    "square": square,
    "maximum": maximum,
    "parity": parity,
    "counting": counting,
}
