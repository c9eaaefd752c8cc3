"""The features of a sentence's own wording and place, as names."""

import re
from functools import lru_cache
from itertools import combinations

from extractors.letters import CJK
from extractors.offline.conversation import Conversation
from extractors.offline.cues import POINTS_BACK, normalise
from extractors.offline.sentences import Sentence
from extractors.offline.structure import bucket

_CODE = re.compile(r"`[^`]*`|\S*(?:\w[/_.]\w|[a-z][A-Z])[\w/.()-]*")
_WORD = re.compile(rf"[{CJK}]|[^\W\d{CJK}]+(?:'\w+)?|\d+|[—:;?(,→\"=]")

_LOOKS = {
    "points_back": POINTS_BACK,
    "numbered_reference": re.compile(r"(?i)#\d|\b(?:option|phase|step|issue|finding|approach|fix|part|item) [\dA-E]\b"),
    "titled": re.compile(r"^[^.:—]{3,50}(?::| —) "),
    "opens_with_code": re.compile(r"^`"),
    "opens_in_past": re.compile(r"^[A-Z][a-z]+ed "),
    "opens_small": re.compile(r"^[a-z]"),
    "line_number": re.compile(r"\.\w+:\d|\blines? \d"),
}


@lru_cache(maxsize=64)  # a heading is asked for by every sentence under it
def words(text: str) -> list[str]:
    """Names and numbers are masked, so that what is learned is not about one project."""
    return ["0" if word.isdigit() else word for word in _WORD.findall(normalise(_CODE.sub(" CODE_ ", text)))]


def phrases(tokens: list[str]) -> list[str]:
    return [*tokens, *map(" ".join, zip(["^", *tokens], [*tokens, "$"], strict=True))]


def wording(conversation: Conversation, sentence: Sentence) -> set[str]:
    tokens = words(sentence.text)
    role = sentence.turn.role
    siblings = conversation.by_turn[sentence.turn_number]
    own = [
        f"shape:{sentence.shape}",
        f"words:{bucket(len(tokens), 4, 7, 11, 16, 24, 36)}",
        f"terms:{bucket(len(sentence.terms), 2, 4, 7, 12)}",
        f"code:{bucket(tokens.count('code_') / (len(tokens) or 1), 0.01, 0.12, 0.3)}",
        f"place:{min(sentence.place, 3)}",
        f"alone:{len(conversation.by_block[sentence.block]) == 1}",
        f"from_start:{bucket(sentence.number - siblings[0].number, 1, 2, 4, 10)}",
        f"from_end:{bucket(siblings[-1].number - sentence.number, 1, 2, 4, 10)}",
        f"bold:{sentence.quote.startswith('**')}:{'**' in sentence.quote}",
        f"ends:{sentence.text[-1:] if sentence.text.endswith(('.', ':', '?', '!')) else ''}",
        *(f"cue:{cue}" for cue in conversation.cues[sentence.number]),
        *conversation.facts[sentence.turn_number],
    ]
    features = {f"@{role}", *(f"@{name}" for name in own), *(f"@{role}:{name}" for name in own), *phrases(tokens)}
    features.update(f"@cues:{one}+{other}" for one, other in combinations(conversation.cues[sentence.number], 2))
    if "exchanges_left:0" in own and "last_reply" in own:
        features.update(f"@final:{name}" for name in own if name.startswith(("cue", "ends", "from_end", "shape")))
    if role == "user":
        features.update(f"u:{token}" for token in tokens)
    features.update(f"@{name}" for name, pattern in _LOOKS.items() if pattern.search(sentence.text))
    features.update(f"h:{token}" for token in words(sentence.heading)[:8])
    features.update(f"l:{token}" for token in words(sentence.lead)[:12])
    for mark, step in (("<", -1), (">", 1)):
        if other := conversation.beside(sentence, step):
            features.update(f"@{mark}cue:{cue}" for cue in conversation.cues[other.number])
            features.add(f"{mark}{normalise(other.text).partition(' ')[0][:12]}")
            features.add(f"@{mark}shape:{other.shape}:{other.block == sentence.block}")
    return features


def own_words(conversation: Conversation, sentence: Sentence) -> set[str]:
    """Fewer features, for the questions that depend on what is said and hardly on where."""
    facts = [fact for fact in conversation.facts[sentence.turn_number] if fact.startswith("exchanges_left")]
    cues = [f"cue:{cue}" for cue in conversation.cues[sentence.number]]
    names = [sentence.turn.role, f"via:{sentence.turn.via}", *cues, *facts]
    context = (f"h:{token}" for token in words(f"{sentence.heading} {sentence.lead}")[:12])
    return {*(f"@{name}" for name in names), *phrases(words(sentence.text)), *context}
