"""Confirm, correct and dismiss. They go into the activity log, and are laid over a record whenever it is used."""

from contextlib import suppress
from dataclasses import replace
from typing import Literal, get_args

from extractors.schema import Evidence, Item, Kind, WorkspaceCheck
from recovery.core.encoding import encodable
from recovery.core.errors import AmbiguousIdError, GitError, NotFoundError, StoreError, UsageError
from recovery.core.ids import digest
from recovery.core.options import DEFAULT_THRESHOLD
from recovery.core.redaction import redact
from recovery.memory import write
from recovery.memory.lookup import find_stored
from recovery.memory.projects.identity import checkout_of
from recovery.memory.state.joined import with_state
from recovery.store import records, reviews
from recovery.store.passages import Passage
from recovery.store.records import Record
from recovery.store.reviews import Review
from recovery.workspace.assessment import check_items
from recovery.workspace.folder import Workspace
from recovery.workspace.markers import states
from recovery.workspace.risk import judge

KINDS: tuple[str, ...] = get_args(Kind)


def confirm(item_id: str) -> Item:
    """Vouch for an item: an excerpt becomes a point. This undoes `dismiss`."""
    return _review(item_id, "confirmed", {})


def dismiss(item_id: str) -> Item:
    """Hide an item from every view, and from the verdict."""
    return _review(item_id, "dismissed", {})


def correct(item_id: str, statement: str, *, why: str | None = None, kind: Kind | None = None) -> Item:
    """Restate an item, and vouch for it. Its quotes stay, as do its reason and kind unless given."""
    if not statement.strip():
        raise UsageError("The new statement is empty. Give the point in a sentence, or use `recover dismiss`.")
    if kind is not None and kind not in KINDS:
        raise UsageError(f"There is no kind {kind!r}. Use one of {', '.join(KINDS)}.")
    given = {"statement": statement, "why": why, "kind": kind}
    changes = {name: encodable(text).strip() for name, text in given.items() if text is not None}
    return _review(item_id, "corrected", {name: redact(text) for name, text in changes.items()})


def corrected(record: Record, workspace: Workspace | None = None, threshold: float = DEFAULT_THRESHOLD) -> Record:
    """A checked record as the user has left it, with the verdict that follows at a threshold. It is for use, never for saving."""
    problems = []
    try:
        if record.id not in reviews.by_session() and threshold == DEFAULT_THRESHOLD:
            return record
        standing = _standing(record, workspace)
    except StoreError as error:
        standing, problems = [(item, None) for item in record.report.points], [f"Corrections not applied: {error}"]
    report = record.report.model_copy(update={"problems": record.report.problems + problems})
    report.complete = report.complete and not problems
    shown = [item for item, _ in standing if item.review != "dismissed"]
    settled = {item.id for item in report.points[len(report.items) :]} - {item.id for item in shown if item.review}
    report.items = sorted((item for item in shown if item.id not in settled), key=lambda item: item.review is None)
    if report.reading:
        # The model's account of the state must not bring back a point that the user put right.
        wrong = [quote for item, _ in standing if item.review in ("dismissed", "corrected") for quote in item.evidence]
        facts = [fact for fact in report.reading.state if not any(_overlap(fact.evidence, quote) for quote in wrong)]
        choices = [item for item in shown if item.id in settled]
        report.reading = report.reading.model_copy(update={"settled": choices, "state": facts})
    report.verdict, report.reason = judge(report.items, report.problems + report.doubts, threshold)
    if standing and not shown and report.verdict == "discard":
        report.reason = "every point was dismissed"
    return replace(record, report=report)


def _overlap(one: Evidence, other: Evidence) -> bool:
    same_turn = (one.file, one.line) == (other.file, other.line)
    return same_turn and one.offset < other.offset + len(other.quote) and other.offset < one.offset + len(one.quote)


def find(id_or_prefix: str) -> tuple[Record, Item | Passage | None]:
    """`find_stored`, with corrections applied. It also knows dismissed items, and ids of earlier extractions."""
    record, found = _find_reviewed_too(id_or_prefix)
    workspace = Workspace.locate(None, *record.report.folders)
    if isinstance(found, Item):
        found = _current(found, _standing(record, workspace))[0]
    project = record.report.project
    # Another project may have taken over the session's path.
    own = Workspace.locate(None, *checkout_of(project.key, record.report.folders)) if project else workspace
    return with_state(corrected(record, workspace), own), found


def _review(item_id: str, word: Literal["confirmed", "corrected", "dismissed"], changes: dict[str, str]) -> Item:
    record, found = _find_reviewed_too(item_id)
    if not isinstance(found, Item):
        what = "a passage" if found else "a session"
        raise UsageError(f"{item_id} is {what}, not an item. `recover show {record.id}` lists the items' ids.")
    standing = _standing(record, None)
    before, earlier = _current(found, standing)
    item = before.model_copy(update=changes | {"review": word, "workspace": WorkspaceCheck()})
    item.why_is_guess = item.why_is_guess and "why" not in changes
    item.deferred = item.deferred and item.kind == before.kind
    if word != "dismissed":
        item.trusted, item.score = True, 1.0
    others = [other for other, _ in standing if other is not before]
    beside = [other for other in others if reviews.shared_quote(other, item) or reviews.shared_quote(item, other)]
    review = Review(
        session=record.id,
        item=item,
        reworded=bool(changes or (earlier and earlier.reworded)),
        apart_from=[other.statement for other in beside if other.statement != before.statement],
    )
    project = record.report.project.key if record.report.project else ""
    write.append(reviews.ENTRY_TYPE, project, review.model_dump(mode="json", exclude={"item": {"workspace"}}))
    return item


def _standing(record: Record, workspace: Workspace | None) -> list[tuple[Item, Review | None]]:
    """Every item as it now stands, the dismissed too, with the review that made it so."""
    standing: dict[str, tuple[Item, Review | None]] = {item.id: (item, None) for item in record.report.points}
    unchecked = []
    for review, match in reviews.attach(reviews.by_session().get(record.id, []), record.report.points):
        key = match.id if match else review.item.id
        while not match and key in standing:  # a later extraction gave its id to another point
            key = digest(key)
        if match and not review.reworded and review.item.trusted and not match.trusted:
            # What the user vouched for keeps the words that they saw.
            item = review.item.model_copy(update={"id": key, "workspace": match.workspace}, deep=True)
        elif match and not review.reworded:
            item = match.model_copy(update=review.item.model_dump(include={"review", "trusted", "score"}))
        else:
            item = review.item.model_copy(update={"id": key}, deep=True)
            unchecked.append((item, review))
        standing[key] = item, review
    if unchecked and workspace:
        _check(unchecked, record, workspace)
    return list(standing.values())


def _check(unchecked: list[tuple[Item, Review]], record: Record, workspace: Workspace) -> None:
    with suppress(GitError):  # they stay unchecked, and so at risk
        check_items(
            [item for item, _ in unchecked], record.turns, workspace, by_model=record.report.extractor != "offline"
        )
    for item, review in unchecked:
        # A correction may change a single word, and a near match would then be the very text that was wrong.
        if review.reworded and not item.at_risk and not states(item.workspace.passage, item):
            item.workspace = WorkspaceCheck(status="absent")


def _current(found: Item, standing: list[tuple[Item, Review | None]]) -> tuple[Item, Review | None]:
    """What has become of an item of the record, or of one that only the log still has."""
    if found.review is None:
        return next(pair for pair in standing if pair[0].id == found.id)
    reviewed = [(item, review) for item, review in standing if review]
    return max(reviewed, key=lambda pair: pair[1].fit(found))


def _find_reviewed_too(id_or_prefix: str) -> tuple[Record, Item | Passage | None]:
    try:
        return find_stored(id_or_prefix)
    except AmbiguousIdError:
        raise
    except NotFoundError:
        prefix = id_or_prefix.strip()
        logged = (review for session in reviews.by_session().values() for review in session)
        fits = {review.item.id: review for review in logged if review.item.id.startswith(prefix)}
        if prefix and len(fits) == 1:
            [review] = fits.values()
            if record := records.load(review.session):
                return record, review.item
        raise
