"""What a tool call does, whichever agent named the tool."""

import re
import shlex

from extractors.turns import Action, ToolCall
from recovery.core.ids import digest
from recovery.transcripts.clipping import clip_line
from recovery.transcripts.decoding.jsonl import Json, as_object, as_objects, as_text, first_text
from recovery.transcripts.session import Todo, TodoStatus

TARGET_CHARS = 400

# Lower case, with no underscores.
_NAMES: dict[Action, str] = {
    "shell": "bash powershell shell shellcommand execcommand localshell runshellcommand bashtool executecommand"
    " runinterminal runterminalcmd runterminalcommandv2 runcommands execute executebash executepwsh executecmd"
    " runcommand runterminalcommand terminal",
    "edit": "edit multiedit write notebookedit applypatch replace writefile create strreplace insert patch"
    " writetofile replaceinfile applydiff insertcontent searchandreplace searchreplace editfile editfilev2"
    " createfile delete deletefile replacestring multireplacestring insertedit fswrite fsappend"
    " strreplacefile replacefilecontent multireplacefilecontent",
    "read": "read notebookread viewimage webfetch readfile readmanyfiles view readfilev2 readlints fetchwebpage"
    " fsread fetchurl viewfile",
    "search": "grep glob ls websearch listdirectory searchfilecontent grepsearch googlewebsearch list find rg"
    " searchfiles listfiles listdir codebasesearch semanticsearch findtextinfiles findfiles",
    "ask": "askuserquestion requestuserinput askuser question askquestion askfollowupquestion",
    "todo": "todowrite updateplan taskcreate taskupdate writetodos updatetodo updatetodolist managetodolist"
    " settodolist",
    "plan": "exitplanmode createplan exitspecmode",
    "delegate": "task agent spawnagent sendinput waitagent delegatetoagent invokeagent codebaseinvestigator subagent"
    " runsubagent newtask usesubagent invokesubagent",
}
_ACTIONS = {name: action for action, names in _NAMES.items() for name in names.split()}
# Wrappers serve their own question tool over MCP. A plain `ask_question` there may ask a search engine.
_WRAPPED_QUESTION = re.compile(
    r"mcp_.+_(?:ask[_-]?(?:user|human)(?:[_-]?questions?)?|request_?user_?input)", re.IGNORECASE
)
_PATH_KEYS = ("file_path", "notebook_path", "path", "filePath", "absolute_path")
_TARGET_KEYS = (
    "pattern",
    "query",
    "search_term",
    "regex",
    "url",
    *_PATH_KEYS,
    "subject",
    "description",
    "skill",
    "message",
    "prompt",
    "dir_path",
)
_PATCHED_FILE = re.compile(r"^\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+)", re.MULTILINE)
_STATUSES: dict[str, TodoStatus] = {"in_progress": "in_progress", "completed": "completed", "done": "completed"}
DROPPED = ("cancelled", "deleted")  # statuses of a todo that is neither open nor done


def describe(name: str, arguments: object) -> ToolCall:
    """`arguments` is an object, JSON in a string, or free text such as a patch."""
    fields = as_object(arguments)
    free_text = first_text(fields, "input", "patch", "patchText") if fields else as_text(arguments)
    call = ToolCall(name, _action(name))
    if call.action == "shell":
        target = _command(fields) or free_text
        if "apply_patch" in target[:100] and "*** Begin Patch" in target:
            call.action, free_text = "edit", target
    elif call.action == "ask":
        target = " ".join(questions(fields).values()) or as_text(fields.get("question"))
    else:
        target = first_text(fields, *_TARGET_KEYS)
    if call.action in ("edit", "read") and (path := first_text(fields, *_PATH_KEYS)):
        call.files = [path]
    if call.action == "edit":
        call.files = call.files or list(dict.fromkeys(path.strip() for path in _PATCHED_FILE.findall(free_text)))
        old, new = _patch_sides(free_text) if free_text else _edit_sides(fields)
        call.before, call.after = _digest(old), _digest(new)
        target = ", ".join(call.files)
    call.target = clip_line(target, TARGET_CHARS)
    return call


def edit_text(value: object, call: ToolCall) -> tuple[str, str] | None:
    """The old and new text of an edit, found by their digests anywhere in the transcript's record of the call."""
    if isinstance(value, str) and value.startswith("{"):
        value = as_object(value) or value
    if isinstance(value, str | dict):
        old, new = _patch_sides(value) if isinstance(value, str) else _edit_sides(value)
        if call.after and (_digest(old), _digest(new)) == (call.before, call.after):
            return old, new
    parts = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    return next(filter(None, (edit_text(part, call) for part in parts)), None)


def _action(name: str) -> Action:
    if _WRAPPED_QUESTION.fullmatch(name):
        return "ask"
    return _ACTIONS.get(name.lower().replace("_", ""), "other")


def questions(fields: Json) -> dict[str, str]:
    """A question tool's questions, by the key that their answers will have."""
    asked = as_objects(fields.get("questions"))
    return {first_text(entry, "id", "question"): first_text(entry, "question", "prompt") for entry in asked}


def todo_list(fields: Json, line: int) -> list[Todo] | None:
    """The list that a call puts in place of the last one, if it holds one."""
    entries = fields.get("todos", fields.get("plan"))
    if not isinstance(entries, list):
        return None
    return [
        Todo(text, todo_status(entry.get("status")), line)
        for entry in as_objects(entries)
        if (text := first_text(entry, "content", "step", "description")) and entry.get("status") not in DROPPED
    ]


def todo_status(status: object) -> TodoStatus:
    return _STATUSES.get(as_text(status), "pending")


def _command(fields: Json) -> str:
    command = fields.get("command") or fields.get("cmd")
    if not isinstance(command, list):
        return as_text(command)
    words = [str(word) for word in command]
    return words[2] if len(words) == 3 and words[1] in ("-c", "-lc", "-Command") else shlex.join(words)


def _edit_sides(fields: Json) -> tuple[str, str]:
    edits = as_objects(fields.get("edits")) or [fields]
    old = "\n".join(first_text(edit, "old_string", "oldString", "old_str", "oldText") for edit in edits)
    new = "\n".join(
        first_text(
            edit, "new_string", "content", "new_source", "newString", "new_str", "newText", "file_text", "contents"
        )
        for edit in edits
    )
    return old, new


def _patch_sides(patch: str) -> tuple[str, str]:
    lines = patch.split("\n")
    removed, added = ("\n".join(line[1:] for line in lines if line.startswith(sign)) for sign in "-+")
    return removed, added


def _digest(text: str) -> str:
    return digest(text) if text else ""
