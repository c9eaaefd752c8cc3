"""An imported doc, and the report of an import."""

import shlex
from pathlib import Path

from recovery.core.labels import short
from recovery.core.text import one_line, plural, printable
from recovery.views.results.docs import DocOutcome, DocsReport


def render_import(report: DocsReport) -> str:
    if not report.found:
        return "No Markdown was found there."
    counts = report.model_dump(include={"imported", "updated", "unchanged", "remaining", "skipped", "failed"})
    summary = ", ".join(f"{count} {status}" for status, count in counts.items() if count)
    lines = ["A real run would give:"] if report.dry_run else []
    lines += [_line(doc) for doc in report.docs if doc.status not in ("unchanged", "remaining")]
    lines += ["", f"{'Dry run, nothing stored. ' if report.dry_run else ''}{plural(report.found, 'file')}: {summary}."]
    if report.remaining:
        lines.append("Run it again for those that remain.")
    if report.tokens_stored:
        lines.append(f"About {report.tokens_stored:,} tokens, of which the cleanup removes {report.tokens_saved:,}.")
    if report.cleanup_script:
        lines.append(f"To remove the files, read this script and run it: sh {shlex.quote(report.cleanup_script)}")
    return printable("\n".join(lines + report.notes)).strip()


def _line(doc: DocOutcome) -> str:
    path = Path(doc.path)
    name = one_line(str(path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path))
    if doc.reason:
        return f"{doc.status:<9} {name}: {doc.reason}"
    return f"{doc.status:<9} {short(doc.id)}  {doc.article_type:<15}  {doc.context_type:<19}  {name}"


def render_doc(text: str) -> str:
    """Tabs stay, since they matter in a Makefile's lines."""
    return "\t".join(map(printable, text.removesuffix("\n").split("\t")))
