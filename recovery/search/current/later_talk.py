"""Among hits on one subject the latest comes first, and an older one says so. Nothing is retired here."""

from recovery.search.current.hits import Hit

SAME_SUBJECT = 0.4  # the cosine of two hits, both of which already fit the query
SAME_AS_POINT = 0.5  # a point that no link has retired takes more to pass
LEEWAY = 0.35  # the share of the older hit's score that a later one may lack, for each unit of their cosine
MAX_AHEAD = 2  # so that a subject of many sessions does not bury its best answer


def latest_first(hits: list[Hit], limit: int) -> list[Hit]:
    """The best hit of a later session on its subject moves up, to just above an older one."""
    order: dict[Hit, float] = {}
    for hit in hits:
        if len(order) >= limit and hit not in order:  # comparing embeds both sides, which is most of a search's time
            continue
        later = [] if hit.result.superseded_by else _later_talk(hit, hits)
        hit.result.later_talk = later[0].result.id if later else None
        if hit not in order:
            for each in (*later, hit):
                order.setdefault(each, hit.result.score)
    for hit, score in order.items():
        hit.result.score = score
    return list(order)[:limit]


def _later_talk(hit: Hit, hits: list[Hit]) -> list[Hit]:
    """Newest first."""
    best: dict[str, Hit] = {}
    for other in hits:
        if len(best) < MAX_AHEAD and other.source not in best and _follows(other, hit):
            best[other.source] = other
    return sorted(best.values(), key=lambda each: each.time, reverse=True)


def _follows(later: Hit, hit: Hit) -> bool:
    return (
        later.time > hit.time > ""
        and later.row.project == hit.row.project
        and later.source != hit.source
        and not later.result.superseded_by
        and not hit.result.disputed_by  # the rule stays above what was said against it
        and _may_pass(later, hit)
    )


def _may_pass(later: Hit, hit: Hit) -> bool:
    """The more alike two hits are, the less it matters which of them has the query's own words."""
    shortfall = 1 - later.result.score / (hit.result.score or 1)
    least = SAME_AS_POINT if hit.result.trusted else SAME_SUBJECT
    return shortfall <= LEEWAY and float(later.meaning @ hit.meaning) >= max(least, shortfall / LEEWAY)
