from recovery.transcripts.ending import judge_ending


def message(role, *blocks):
    return {"role": role, "content": [{"type": "text", "text": b} if isinstance(b, str) else b for b in blocks]}


TASK = message(
    "user",
    "<task>\nTidy up.\n</task>\n<file_content>notes</file_content>",
    "<environment_details>\n# Current Workspace Directory (/app) Files\n</environment_details>",
)


def test_the_users_words_are_found_in_results_but_not_in_files(load):
    session = load(
        [
            TASK,
            message("assistant", "<read_file><path>a.xml</path></read_file>"),
            message("user", "[read_file for 'a.xml'] Result:", "<feedback>part of a file</feedback>"),
            message("assistant", "<execute_command><command>rm -r old</command></execute_command>"),
            message(
                "user",
                "[execute_command for 'rm -r old'] Result:",
                "The user denied this operation and provided the following feedback:\n<feedback>Keep it.</feedback>",
            ),
            message("assistant", "<ask_followup_question><question>Where?</question></ask_followup_question>"),
            message("user", "[ask_followup_question for 'Where?'] Result:\n<answer>In attic/.</answer>"),
            message("assistant", "<attempt_completion><result>Moved.</result></attempt_completion>"),
        ]
    )
    words = [(turn.text, turn.via, turn.asked) for turn in session.turns if turn.role == "user"]
    assert words == [("Tidy up.", "typed", ""), ("Keep it.", "rejection", ""), ("In attic/.", "answer", "Where?")]
    assert [turn.tool.outcome for turn in session.turns if turn.tool] == ["ok", "rejected", "ok"]
    assert (session.cwd, judge_ending(session)[0]) == ("/app", "finished")


def test_native_calls_carry_the_checklist(load):
    fields = {"question": "Which folder?", "task_progress": "- [x] Look\n- [ ] Move"}
    call = {"type": "tool_use", "id": "t", "name": "ask_followup_question", "input": fields}
    session = load([TASK, message("assistant", call)])
    assert [(todo.text, todo.status) for todo in session.todos] == [("Look", "completed"), ("Move", "pending")]
    assert judge_ending(session) == ("awaiting_user", "the agent asked: Which folder?")
