import json

from recovery.operations.index.sources import Source
from recovery.transcripts import read


def write(path, role, content, **fields):
    path.parent.mkdir(parents=True, exist_ok=True)
    record = {"type": role, "sessionId": "s", "uuid": "u", "parentUuid": None, **fields}
    path.write_text(json.dumps(record | {"message": {"role": role, "content": content}}) + "\n")


def test_a_workflows_subagents_are_read_and_their_changes_noticed(tmp_path):
    main, run = tmp_path / "s.jsonl", tmp_path / "s" / "subagents" / "workflows" / "wf_1"
    write(main, "user", "Compare the stores.")
    write(run / "agent-a.jsonl", "assistant", "Redis needs a server.", isSidechain=True)
    before = Source(str(main)).stamp()
    answer = {"findings": [{"grade": "high", "why": "SQLite needs no server."}]}
    call = {"type": "tool_use", "id": "t", "name": "StructuredOutput", "input": answer}
    write(run / "agent-b.jsonl", "assistant", [call], isSidechain=True)
    (run / "journal.jsonl").write_text('{"type": "started"}\n')
    reports = [turn.text for turn in read(main).turns if turn.role == "report"]
    assert reports == ["Redis needs a server.", "SQLite needs no server."]
    assert Source(str(main)).stamp() != before
