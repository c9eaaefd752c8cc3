"""Every command's name and summary, so that help, completion and typo hints import none of them."""

EVERYDAY = "Start here"
GROUPS = {
    EVERYDAY: {
        "setup": "find your agents, choose who reads, install and index",
        "resume": "go on with the dead session's work in a new one",
        "search": "search the decisions and conversations of earlier sessions",
        "boot": "print what a new session needs to know of this project",
        "index": "store and index every agent's sessions",
    },
    "After a crash": {
        "triage": "say discard or recover, and store nothing",
        "show": "show a session or an item, or write a handoff",
    },
    "From one session to the next": {
        "close": "keep the current session, save its handoff, and list unsaved work",
        "why": "say what stands on a question and why, or where a line came from",
        "log": "write down a decision, a dead end, a note, a watch or a fact",
        "task": "add, start, block, finish or list tasks",
        "check": "check a proposal or the working diff against standing decisions",
        "journal": "print the recent days, or write daily entries and narratives",
    },
    "Tend the memory": {
        "review": "see and correct the project's memory in the browser",
        "docs": "import Markdown docs, so that search finds them",
        "confirm": "vouch for an item, or ratify an agent's decision",
        "correct": "restate an item in your own words",
        "dismiss": "hide an item, a log entry, a task or a notice",
        "link": "list what replaced what and the disputes, or link two points",
        "share": "write the standing points into the repository, for the team",
        "forget": "remove a session, an item or a project from disk for good",
        "export": "write the store to one portable file",
        "import": "merge in the exports of other machines",
    },
    "Set up": {
        "install": "add the hooks and the MCP server to an agent's settings",
        "uninstall": "take recover out of an agent's settings",
        "schedule": "print or install the nightly indexing job",
        "completion": "print the completion script for bash, zsh or fish",
        "doctor": "show which agents were found, and check the store",
    },
    "Run by agents": {
        "mcp": "serve the memory to a coding agent, over MCP",
        "hook": "answer a hook of Claude Code, Codex or Gemini CLI",
    },
}
COMMANDS = {name: summary for group in GROUPS.values() for name, summary in group.items()}
