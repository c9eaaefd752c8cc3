"""docs/schemas describes all that is printed and stored. To list a new field, see scripts/json_schemas.py."""

import json
import runpy
import shutil
import zipfile
from pathlib import Path

import pytest
from jsonschema import Draft202012Validator, ValidationError

from tests.contract.test_json_fields import released

ROOT = Path(__file__).parents[2]
FOLDER = ROOT / "docs" / "schemas"
FORMAT_1 = ROOT / "tests" / "fixtures" / "format-1"


def published(name, **options):
    return json.loads((FOLDER / f"{name}.json").read_text(encoding="utf-8"), **options)


def closed(schema):
    """Readers must accept a field that is not listed, but we must not write one."""
    is_model = schema.get("type") == "object" and "properties" in schema
    return {"additionalProperties": False} | schema if is_model else schema


def validate(name, value):
    Draft202012Validator(published(name, object_hook=closed)).validate(value)


def lines(content):
    return [json.loads(line) for line in content.splitlines()]


def validate_archive(path):
    with zipfile.ZipFile(path) as zipped:
        manifest = json.loads(zipped.read("recover-archive.json"))
        validate("archive-manifest", manifest)
        records = [zipped.read(f"records/{session}.jsonl") for session in manifest["sessions"]]
        validate_lines(records, [zipped.read("log.jsonl")])


def validate_store(folder):
    validate_lines(*([path.read_bytes() for path in (folder / part).glob("*.jsonl")] for part in ("records", "log")))


def validate_lines(records, logs):
    assert records and logs
    for header, report, *turns in map(lines, records):
        validate("record-header", header)
        validate("report", report)
        for turn in turns:
            validate("record-turn", turn)
    for entry in lines(b"".join(logs)):
        validate("log-entry", entry)


def test_the_published_schemas_are_those_of_the_types():
    generated = runpy.run_path(str(ROOT / "scripts" / "json_schemas.py"))["schemas"]()
    found = {path.stem: published(path.stem) for path in FOLDER.glob("*.json")}
    assert found == generated, "Run `python scripts/json_schemas.py`."
    for schema in found.values():
        Draft202012Validator.check_schema(schema)


def test_the_readme_lists_every_schema():
    readme = (FOLDER / "README.md").read_text(encoding="utf-8")
    assert [path.name for path in FOLDER.glob("*.json") if f"({path.name})" not in readme] == []


@pytest.mark.parametrize("form", released())
def test_what_a_command_prints_fits(outputs, form):
    name = form.split()[0]
    for output in outputs[form]:
        validate(name, output)
    with pytest.raises(ValidationError):
        validate(name, dict.fromkeys(output))


def test_what_the_commands_store_fits(cli, samples, home, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(samples / "advisory" / "workspace", tmp_path / "workspace"))
    report = cli(samples / "advisory" / "hung.jsonl", "--workspace", ".", "--no-index", "--json").json
    assert cli("index", samples / "formats", "--jobs", 1).status == 0
    assert cli("correct", report["items"][0]["id"], "Replay must not depend on who is logged in").status == 0
    assert cli("log", "note", "Replay runs every night").status == 0
    assert cli("docs", "import", "docs/schema.md").status == 0

    validate_store(home)
    assert cli("export", tmp_path / "export.zip").status == 0
    validate_archive(tmp_path / "export.zip")


@pytest.mark.parametrize("fixture", [FORMAT_1, FORMAT_1.with_name("format-1-projects")], ids=lambda path: path.name)
def test_format_1_still_fits(fixture):
    validate_store(fixture / "store")
    validate_archive(fixture / "export.zip")


@pytest.mark.parametrize("change", [{"fields": {}}, {"format_version": 2}, {"time": 5}, {"extra": 1}])
def test_a_wrong_entry_does_not_fit(change):
    (path,) = (FORMAT_1 / "store" / "log").iterdir()
    tombstone = next(entry for entry in lines(path.read_bytes()) if entry["type"] == "forget")
    with pytest.raises(ValidationError):
        validate("log-entry", tombstone | change)
