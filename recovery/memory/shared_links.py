"""What others did to this store's shared points in the repository, as links."""

from collections.abc import Iterator, Mapping, Sequence

from recovery.core.ids import digest
from recovery.memory.link_log import Link, is_dispute
from recovery.memory.positions import Position
from recovery.workspace.stated.statement import Stated


def shared_links(
    shared: Sequence[Stated], positions: Mapping[str, Position], reviews: Mapping[str, str]
) -> Iterator[Link]:
    """An edited, superseded, withdrawn or deleted file replaces its point. They last as long as the file is so."""
    for each in shared:
        earlier, later = positions.get(each.shared), positions.get(each.superseded_by or each.id)
        if earlier and later and earlier is not later and not earlier.from_repository:
            key, why = digest("shared", later.id, earlier.id), f"{each.place} was changed."
            relation = "answers" if earlier.kind == "open_question" else "replaces"
            sides = later.id, earlier.id, "repository", why, later.time, later.quote, earlier.quote
            link = Link(key, relation, *sides, reviews.get(key))
            yield link._replace(disputed=is_dispute(link, later, earlier))
