"""What a project's repository states, and the links by which one statement gives way to another."""

import json
from collections.abc import Iterable

from recovery.core.errors import GitError
from recovery.memory import stated_table
from recovery.memory.link_log import Link
from recovery.memory.standing.reader import Reader
from recovery.workspace.stated.statement import Stated


class Linked(Reader):
    def every_stated(self, *, look: bool = True) -> list[Stated]:
        """What the repository states, with what was replaced. Without a `look`, it is as it was last seen."""
        if look:
            self.look_at_repository()
        later = dict(self._ask("SELECT old, new FROM links WHERE project = ? AND relation != 'repeats'"))
        stated = self._read(lambda rows: stated_table.stated_of(rows, self.project))
        return [each._replace(superseded_by=later.get(each.id, "")) for each in stated]

    def shared_points(self) -> list[Stated]:
        """What others shared and is in force, without what disputes a rule. Looks at the repository's files alone."""
        if not self._looked:
            self._take_in_repository(commits=False)
        if not (shared := self._read(lambda rows: stated_table.shared_of(rows, self.project, held=False))):
            return []
        out = {*self.giving_way(), *(key for (key,) in self._ask("SELECT against FROM disputes WHERE project = ?"))}
        return [each for each in shared if not (each.withdrawn or each.id in out)]

    def files_since(self, points: Iterable[tuple[str, str, Iterable[str]]]) -> dict[str, dict[str, str]]:
        """Of points given as id, date and files, those with files that were since "deleted" or "rewritten", by file.

        In a hurry it starts no git, and gives what was last found. If git fails, `behind` says so.
        """
        from recovery.memory.fates import fates_of

        named = {key: [(file, date[:10]) for file in files] for key, date, files in points}
        try:
            fates = fates_of(self.project, {each for own in named.values() for each in own}, hurried=self._hurried)
        except GitError as error:
            self.behind = self.behind or f"Whether files were since deleted or rewritten is not known: {error}"
            return {}
        found = {key: {each[0]: fates[each] for each in own if fates.get(each)} for key, own in named.items()}
        return {key: files for key, files in found.items() if files}

    def every_link(self) -> list[Link]:
        """The log's links, oldest first, the dismissed too."""
        return [
            Link(*json.loads(body))
            for (body,) in self._ask("SELECT body FROM every_link WHERE project = ? ORDER BY rowid")
        ]

    def giving_way(self) -> dict[str, tuple[str, str]]:
        """For each point or entry that is left out, the one that stands for it, and their relation."""
        return {
            old: (new, how) for old, new, how in self._ask("SELECT old, new, relation FROM links WHERE project = ?")
        }

    def disputes(self) -> list[Link]:
        """The links that would retire a rule of the user's, and that await `confirm` or `dismiss`."""
        open_ones = set(self._ask("SELECT rule, against FROM disputes WHERE project = ?"))
        if not open_ones:
            return []
        query = """SELECT body FROM every_link WHERE project = ?1
                   AND json_extract(body, '$[2]') IN (SELECT against FROM disputes WHERE project = ?1) ORDER BY rowid"""
        theirs = (Link(*json.loads(body)) for (body,) in self._ask(query))
        links = [link for link in theirs if link.relation == "replaces" and link.review != "dismissed"]
        # A link to a repeat of the rule disputes the rule too.
        by_later, by_pair = {link.later: link for link in links}, {(link.earlier, link.later): link for link in links}
        found = ((rule, by_pair.get((rule, against)) or by_later[against]) for rule, against in sorted(open_ones))
        return [link._replace(earlier=rule, disputed=True) for rule, link in found]
