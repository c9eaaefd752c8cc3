"""Made-up credentials and harmless look-alikes in their contexts. Values come from a seed, so no file holds one.

In a template, `«a32»` is 32 random characters of alphabet `a`, and `⟦…⟧` encloses the secret.
"""

import random
import re
import string
from pathlib import Path
from typing import NamedTuple

ALPHABETS = {
    "a": string.ascii_letters + string.digits,
    "b": string.ascii_letters + string.digits + "+/",
    "u": string.ascii_letters + string.digits + "_-",
    "h": "0123456789abcdef",
    "l": string.ascii_lowercase + string.digits,
    "U": string.ascii_uppercase + string.digits,
    "d": string.digits,
}
USABLE = 6  # this many of a secret's random characters in a row are a leak
SETS = ("tuned", "later", "varied", "held_back")

_SLOT = re.compile(r"«(\w)(\d*)»")
_WORDS = ("Maple", "Otter", "Winter", "Falcon", "Copper", "Harbor")
_AROUND = ("{}", "here you go: {}", "$ echo {} | pbcopy", "Error: 401 for '{}'", '["{}"]', "try `{}` instead.")


class Case(NamedTuple):
    template: str
    text: str
    secrets: list[str]  # the random parts; none in a look-alike

    def fails(self, redact):
        redacted = redact(self.text)
        if not self.secrets:
            return redacted != self.text
        return any(part[at : at + USABLE] in redacted for part in self.secrets for at in range(len(part) - USABLE + 1))


def cases(name, seed):
    """A set's credentials, and its look-alikes."""
    chance = random.Random(seed)
    lines = (Path(__file__).parent / f"{name}.txt").read_text(encoding="utf-8").splitlines()
    made = [_case(line, chance) for line in lines if line]
    return [case for case in made if case.secrets], [case for case in made if not case.secrets]


def _case(template, chance):
    text = template.replace("⏎", "\n")
    if text.startswith("⟦") and text.endswith("⟧"):
        text = chance.choice(_AROUND).format(text)
    pieces, secrets = re.split("[⟦⟧]", text), []
    for number, piece in enumerate(pieces):
        values = [_value(*slot, chance) for slot in _SLOT.findall(piece)]
        secrets += values if number % 2 else []
        for value in values:
            piece = _SLOT.sub(value, piece, count=1)
        pieces[number] = piece
    return Case(template, "".join(pieces), secrets)


def _value(alphabet, length, chance):
    if alphabet == "p":  # a password that a person chose
        return f"{chance.choice(_WORDS)}{chance.choice('!#_-*')}{chance.randrange(10, 9999)}{chance.choice('xQz')}"
    if alphabet == "g":  # a UUID
        return "-".join(_value("h", size, chance) for size in (8, 4, 4, 4, 12))
    return "".join(chance.choices(ALPHABETS[alphabet], k=int(length)))
