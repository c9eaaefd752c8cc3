import re
from pathlib import Path

import nbformat
from nbclient import NotebookClient

NOTEBOOK = Path(__file__).parents[2] / "notebooks" / "walkthrough.ipynb"


def outputs(notebook):
    return [output for cell in notebook.cells for output in cell.get("outputs", [])]


def printed(notebook):
    return "".join(output.get("text", "") for output in outputs(notebook))


def assert_tells_the_story(notebook):
    text = printed(notebook)
    assert "hung: recover" in text and "hung-early: discard" in text
    assert "recorded docs/schema.md" in text
    assert "second run: 0 indexed, 2 unchanged" in text
    assert re.search(r"^0\.\d\d ruled_out, line 28: The service account", text, re.MULTILINE)
    assert "recover: 5 of 8 points" in text and "# Handoff" in text
    assert "because: An advisory describes a scan" in text
    assert "conflicts with: The advisory schema uses plain frozen dataclasses" in text
    assert "before: Advisory severity is a four-level enum" in text
    assert "6 files in docs/decisions" in text
    assert sum("image/png" in output.get("data", {}) for output in outputs(notebook)) == 2


def test_it_runs_and_leaves_the_users_store_alone(home):
    notebook = nbformat.read(NOTEBOOK, as_version=4)
    NotebookClient(notebook, timeout=600, resources={"metadata": {"path": NOTEBOOK.parent}}).execute()
    assert_tells_the_story(notebook)
    assert not home.exists()


def test_it_is_saved_with_its_outputs_and_no_path_but_the_samples_own():
    notebook = nbformat.read(NOTEBOOK, as_version=4)
    assert_tells_the_story(notebook)
    assert not re.findall(r"(?<![\w<.])(?:/(?!home/dev/)\w+/|[A-Z]:\\)\S*", printed(notebook))
