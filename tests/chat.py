"""Write a small Claude Code transcript, a turn at a time."""

import json
from datetime import datetime, timedelta

DECISION = (
    "I'm keeping the price cache in SQLite instead of Redis, because the kiosks run offline for days and cannot "
    "reach a cache server."
)


class Chat:
    def __init__(self, path, cwd, session="11111111-2222-4333-8444-555555555555", day="2026-03-04"):
        self.path, self.cwd, self.session = path, cwd, session
        self.start = datetime.fromisoformat(f"{day}T09:00:00")
        self.count = 0
        path.parent.mkdir(parents=True, exist_ok=True)

    def add(self, role, content):
        self.count += 1
        record = {
            "type": role,
            "uuid": f"{self.session}-{self.count}",
            "parentUuid": f"{self.session}-{self.count - 1}" if self.count > 1 else None,
            "sessionId": self.session,
            "cwd": str(self.cwd),
            "gitBranch": "main",
            "timestamp": f"{(self.start + timedelta(minutes=self.count)).isoformat()}Z",
            "message": {"role": role, "content": content},
        }
        with self.path.open("a", encoding="utf-8") as stream:
            stream.write(json.dumps(record) + "\n")
        return self

    def user(self, text):
        return self.add("user", text)

    def agent(self, text):
        return self.add("assistant", [{"type": "text", "text": text}])

    def call(self, name, arguments, output="", failed=False):
        """With `output=None` the call never gets its result."""
        call_id = f"toolu_{self.count}"
        self.add("assistant", [{"type": "tool_use", "id": call_id, "name": name, "input": arguments}])
        if output is not None:
            self.add("user", [{"type": "tool_result", "tool_use_id": call_id, "content": output, "is_error": failed}])
        return self

    def run(self, command, output="", failed=False):
        return self.call("Bash", {"command": command}, output, failed)

    def edit(self, file, old="a", new="b"):
        return self.call("Edit", {"file_path": f"{self.cwd}/{file}", "old_string": old, "new_string": new}, "ok")

    def decide(self):
        """An exchange that holds one clear decision."""
        self.user("The kiosks need a price cache. Should we use Redis for it?")
        self.edit("cache.py")
        return self.agent(DECISION).user("yes, agreed, go with SQLite").agent("Done.")
