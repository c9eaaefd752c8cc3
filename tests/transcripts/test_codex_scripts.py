from recovery.transcripts.ending import judge_ending

HEADER = {"type": "session_meta", "payload": {"id": "abc"}}
SCRIPT = 'await tools.apply_patch(patch); text(await tools.exec_command({cmd: "pytest -k \\"price\\""}))'
CALL = {
    "type": "response_item",
    "payload": {"type": "custom_tool_call", "call_id": "1", "name": "exec", "input": SCRIPT},
}
OUTPUT = {
    "type": "response_item",
    "payload": {"type": "custom_tool_call_output", "call_id": "1", "output": "Script completed"},
}


def step(**item):
    return {"type": "event_msg", "payload": {"type": "item_completed", "item": item}}


def calls(session):
    return [(turn.tool.action, turn.tool.target, turn.tool.outcome) for turn in session.turns if turn.tool]


def test_a_script_with_no_result_names_its_command(load):
    session = load(HEADER, CALL)
    assert calls(session) == [("shell", 'pytest -k "price"', "unknown")]
    assert judge_ending(session)[0] == "interrupted"


def test_a_script_that_completes_does_not_hide_a_failed_command(load):
    edit = step(type="FileChange", id="exec-1", changes={"/p/a.py": {"type": "add"}}, status="completed")
    run = step(type="CommandExecution", id="exec-2", command=["bash", "-lc", "pytest"], status="failed")
    direct = step(type="CommandExecution", id="call_9", command=["ls"], status="completed")
    script, *steps = calls(load(HEADER, CALL, edit, run, OUTPUT, direct))
    assert (script[0], steps) == ("other", [("edit", "/p/a.py", "ok"), ("shell", "pytest", "failed")])
