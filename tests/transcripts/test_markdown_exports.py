import pytest

from recovery.transcripts.ending import judge_ending
from tests.transcripts.text_files import calls, read_text, said


@pytest.fixture
def export(tmp_path):
    def export(*parts, between="\n\n---\n\n"):
        session = read_text(tmp_path / "chat.md", between.join(parts) + "\n")
        assert not session.missing
        padded = read_text(tmp_path / "padded.md", (between.join(parts) + "\n").replace("\n", "  \n"))
        assert [(turn.line, turn.role) for turn in padded.turns] == [(turn.line, turn.role) for turn in session.turns]
        return session

    return export


OPENCODE = "# Tides\n\n**Session ID:** ses_1\n**Created:** 1/2/2026, 9:00:00 AM"


def opencode_call(name, arguments, field="", result=""):
    call = f"**Tool: {name}**\n\n**Input:**\n```json\n{arguments}\n```"
    return f"{call}\n\n**{field}:**\n```\n{result}\n```" if field else call


def test_opencode(export):
    readme = "## User\n\nRun:\n```sh\nmake\n```\n\nThen wait."
    session = export(
        OPENCODE,
        "## User\n\nCache the tables.",
        "## Assistant (Build · a-model (preview) · 2.0s)\n\n_Thinking:_\n\nA file would do.\n\nReading first.\n\n"
        + opencode_call("read", '{"filePath": "README.md"}', "Output", readme)
        + "\n\n"
        + opencode_call("bash", '{"command": "mkdir cache"}'),
        "## Assistant\n\n"
        + opencode_call("question", '{"questions": [{"question": "Where?"}]}', "Output", 'Answered: "Where?"="Disk".')
        + "\n\n"
        + opencode_call("bash", '{"command": "make"}', "Error", "no rule")
        + "\n\nThere is no Makefile.",
        "",
    )
    assert said(session, "user") == ["Cache the tables.", "Disk"]
    assert said(session, "thinking") == ["A file would do."]
    assert said(session, "agent") == ["Reading first.", "There is no Makefile."]
    assert [call[1:] for call in calls(session)] == [
        ("README.md", "ok"),
        ("mkdir cache", "ok"),
        ("Where?", "ok"),
        ("make", "failed"),
    ]


def test_opencode_with_each_call_in_a_fence(export):
    call = '```\nTool: bash\n\n**Input:**\n```json\n{"command": "ls"}\n```\n**Output:**\n```\na.py\n```\n```'
    session = export(OPENCODE, "## User\n\nList it.", f"## Assistant\n\n{call}\n\nOne file.", "## User\n\nThanks.")
    assert (calls(session), said(session, "agent")) == ([("shell", "ls", "ok")], ["One file."])
    assert said(session, "user") == ["List it.", "Thanks."]


CLINE = "**User:**\n\n<task>\nCache the tables.\n</task>\n"
CLINE += "<environment_details>\n# Current Working Directory (/tides) Files\n</environment_details>"


def test_cline_with_calls_in_xml(export):
    session = export(
        CLINE,
        "**Assistant:**\n\n<thinking>\nA file\nwould do.\n</thinking>\n\nLooking.\n\n<read_file>\n<path>a.md</path>\n</read_file>",
        "**User:**\n\n[read_file for 'a.md'] Result:\nNever cache anything at all.\n```\nunclosed",
        "**Assistant:**\n\n<execute_command>\n<command>rm -r old</command>\n</execute_command>",
        "**User:**\n\n[execute_command for 'rm -r old'] Result:\nThe user denied this operation.\n"
        "The user provided the following feedback:\n<feedback>\nKeep the old ones.\n</feedback>",
        "**Assistant:**\n\n<attempt_completion>\n<result>\nCached.\n</result>\n</attempt_completion>",
        "**User:**\n\n[attempt_completion] Result:\nThe user has provided feedback.\n<feedback>\nAdd a test.\n</feedback>",
    )
    assert said(session, "user") == ["Cache the tables.", "Keep the old ones.", "Add a test."]
    assert (said(session, "agent"), session.cwd) == (["Looking.", "Cached."], "/tides")
    assert calls(session) == [("read", "a.md", "ok"), ("shell", "rm -r old", "rejected")]


def test_cline_with_native_calls(export):
    session = export(
        CLINE,
        "**Assistant:**\n\n[Reasoning]\nBuild first.\n[Tool Use: execute_command]\nCommand: make\nCwd: null",
        "**User:**\n\n[Tool (Error)]\nNever seen such a target.\n<environment_details>\nx\n</environment_details>",
        "**Assistant:**\n\n[Tool Use: attempt_completion]\nResult: It fails.\nNote: no target.",
        "**User:**\n\n[Tool]\n<user_message>\nAdd one.\n</user_message>",
    )
    assert said(session, "user") == ["Cache the tables.", "Add one."]
    assert (said(session, "thinking"), said(session, "agent")) == (["Build first."], ["It fails.\nNote: no target."])
    assert calls(session) == [("shell", "make", "failed")]


@pytest.mark.parametrize(
    "labels",
    [
        ("📣 Info", "👤 User", "💭 Reasoning", "✅ `{}`", "❌ `{}`", "💬 Copilot"),
        ("Info", "User", "Reasoning", "`{}`", "`{}` — Failed", "Copilot"),
    ],
)
def test_copilot(export, labels):
    info, user, reasoning, ok, failed, copilot = (f"<sub>1m 2s</sub>\n\n### {label}\n\n" for label in labels)
    question = '<details>\n<summary>Arguments</summary>\n\n```json\n{"question": "Where?"}\n```\n\n</details>'
    reply = "Cached.\n\n### `cache.py`\n\nIt is new.\n\n### User\n\nSees no change."
    session = export(
        "# Copilot CLI Session\n\n> [!NOTE]\n> - **Session ID:** `1`",
        info + "Loaded the instructions.",
        user + "Cache the tables.",
        reasoning + "A file would do.",
        ok.format("ask_user") + f"{question}\n\n```\nUser selected: On disk\n```",
        ok.format("bash") + "**Test**\n\n$ pytest\n\n````\n```\n<shellId: 1 completed with exit code 1>\n````",
        failed.format("bash") + "**Build**\n\n```\n$ make \\\n  all\n```\n\n```\nno rule\n```",
        ok.format("create") + "**Add it**\n\ncache.py\n\n```\nCreated file cache.py\n```",
        copilot + reply,
        "<sub>Generated by [GitHub Copilot CLI](https://github.com/features/copilot/cli)</sub>",
    )
    assert (said(session, "user"), said(session, "agent")) == (["Cache the tables.", "On disk"], [reply])
    assert said(session, "thinking") == ["A file would do."]
    assert calls(session)[1:] == [
        ("shell", "pytest", "failed"),
        ("shell", "make \\ all", "failed"),
        ("edit", "cache.py", "ok"),
    ]


def test_windsurf_steps_are_nobodys_words(export):
    session = export(
        "# Chat Conversation\n\nNote: _Only the chat._",
        "### User Input\n\nCache the tables.\n\n*Viewed [a b.py](file:///c:/tides/a%20b.py) *\n\n_Edited relevant file_",
        "### Planner Response\n\nCached.\n\n*Mind the size.*\n\n*User rejected the command `git commit -m 'Add\n\nit'`*",
        between="\n\n",
    )
    assert (said(session, "user"), said(session, "agent")) == (["Cache the tables."], ["Cached.\n\n*Mind the size.*"])
    assert calls(session)[0] == ("read", "c:/tides/a b.py", "ok")
    assert judge_ending(session) == ("interrupted", "you refused `git commit -m 'Add it'`")


@pytest.mark.parametrize(
    ("opening", "user", "agent"),
    [
        (
            "# T\n\n**User:** Ana  \n**Created:** 1/2/2026 09:00:00\n\n",
            "## Prompt:\n2026/1/2 9:00:01\n\n",
            "## Response:\n",
        ),
        (
            "---\n" + "key: value\n" * 20 + "---\n\n# T\n\n",
            '#### You:\n<time a="b">09:00</time>\n\n',
            "#### ChatGPT:\n",
        ),
        ("# ChatGPT\n\n", "**You:**\n\n", "**ChatGPT:**\n\nThought for 4s\n\n"),
        ("", "# you asked\n\n", "# chatgpt response\n\n> Hm.\n>\n> Thought for 1m 4s\n\n"),
        ("", "ana-k: ", "GitHub Copilot: "),
    ],
)
def test_exporters_of_chat_sites(export, opening, user, agent):
    reply = "On disk.\n\n##### System\n\nAny will do.\n\n##### Model\n\nOne table."
    credit = "---\nPowered by [ChatGPT Exporter](https://example.com)"
    session = export(f"{opening}{user}Where?", agent + reply, f"{user}Do it.", f"{agent}Done.", credit, between="\n\n")
    assert (said(session, "user"), said(session, "agent")) == (["Where?", "Do it."], [reply, "Done."])


@pytest.mark.parametrize("first", ["It fails:\n```\nKeyError", "See\n~~~\nx", "````py\nx\n```", "```py\nx = 1```"])
@pytest.mark.parametrize(
    "later", ["Fine.", "Try\n```py\nx\n```", "Try\n```\nx\n```\nthen go.", "And this:\n```\nIndexError", "```py\ncut"]
)
def test_an_unclosed_fence_ends_with_its_message(export, first, later):
    texts = [first, "Hm.", "Well?", later, "Go on.", "Done."]
    session = export(*(f"**{name}**\n\n{text}" for name, text in zip(["User", "Cursor"] * 3, texts, strict=True)))
    assert [turn.text for turn in session.turns] == texts


@pytest.mark.parametrize("fence", ["```", "````", "~~~"])
def test_a_quoted_chat_stays_in_its_message(export, fence):
    quoted = f"Look:\n{fence}md\n## User\n\nHi\n\n## Assistant\n\n```py\nx\n```\n\n## User\n\nBye\n{fence}\nWhy?"
    session = export(f"## User\n\n{quoted}", "## Assistant\n\nNo reason.", between="\n\n")
    assert [turn.text for turn in session.turns] == [quoted, "No reason."]


def test_copilot_subagents_and_patches(export):
    patch = (
        '<details>\n<summary>Arguments</summary>\n\n```json\n"*** Begin Patch\\n*** Add File: a.py"\n```\n\n</details>'
    )
    entries = [
        "👤 User\n\nCache it.",
        "✅ Explore (Completed)\n\n### 💬 Copilot\n\nLooking.\n\n### ✅ `bash`\n\n$ ls\n\n```\nb.py\n```",
        f"✅ `apply_patch`\n\n{patch}\n\n```\nAdded\n```",
        "◌ Conversation Compacted",
        "✓ Task Complete\n\nCached.",
    ]
    session = export("# 🤖 Copilot CLI Session", *(f"<sub>⏱️ 1s</sub>\n\n### {entry}" for entry in entries))
    assert (said(session, "report"), said(session, "agent")) == (["Looking."], ["Cached."])
    assert calls(session) == [("shell", "ls", "ok"), ("edit", "a.py", "ok")]
