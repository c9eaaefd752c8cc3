"""Redact a record that was stored under fewer rules."""

from collections.abc import Callable

from recovery.core.redaction import redactor, secrets_in
from recovery.core.redaction.values import has_digit
from recovery.store.record import Record
from recovery.store.rewording import reworded


def redactor_for(record: Record) -> Callable[[str], str]:
    """It also takes out the conversation's secrets where a quote or a statement has them without their names."""
    texts = [turn.text for turn in record.turns]
    texts += [text for turn in record.turns if turn.tool for text in (turn.tool.target, turn.tool.output)]
    telling = [value for value in secrets_in(texts) if len(value) >= 8 and has_digit(value) and "\n" not in value]
    telling.sort(key=len, reverse=True)
    by_rule = redactor()

    def redact(text: str) -> str:
        text = by_rule(text)
        for value in telling:
            text = text.replace(value, "[REDACTED:secret]")
        return text

    return redact


def redacted_again(record: Record) -> Record:
    """Its ids stay, and each quote's offset follows the quote."""
    redacted = reworded(record, redactor_for(record))
    moved = [new for old, new in zip(record.turns, redacted.turns, strict=True) if old.text != new.text]
    for quote in (quote for item in redacted.report.items for quote in item.evidence):
        for turn in moved:
            here = turn.file == (quote.file or "") and turn.line <= quote.line <= turn.line_at(len(turn.text))
            if here and quote.quote in turn.text and not turn.text.startswith(quote.quote, quote.offset):
                quote.offset = turn.text.index(quote.quote)
    return redacted
