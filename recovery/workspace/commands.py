"""Which commands test, lint, build, commit or push."""

import re
from dataclasses import dataclass

LAUNCHER = r"(?:\w+=\S*|time|timeout \S+|env|rtk|npx|bunx|uvx|(?:uv|poetry|pdm|pipenv) run|(?:bundle|pnpm) exec|python[\d.]* -m)"
_RUNNER = r"(?:go|cargo|npm|pnpm|yarn|bun|deno|make|just|task|mise|mvn|gradlew?|dotnet|swift|mix|rake)(?: run)?"
_CHECKS = {
    purpose: re.compile(rf"[\s(]*(?:{LAUNCHER} +)*(?:\S*/)?(?:{program})(?!\S)(?P<arguments>.*)")
    for purpose, program in {
        "test": rf"pytest|unittest|tox|jest|vitest|mocha|rspec|phpunit|ctest|playwright test|{_RUNNER} test\S*",
        "lint": rf"ruff|flake8|pylint|eslint|golangci-lint|rubocop|{_RUNNER} (?:lint|vet|clippy)\S*",
        "types": rf"mypy|pyright|tsc|{_RUNNER} type-?check\S*",
        "build": rf"cmake|ninja|xcodebuild|docker build|make(?!\s+[a-z])|{_RUNNER} (?:build|compile|check)\S*",
        "commit": r"git(?: -[cC] \S+)* commit",
        "push": r"git(?: -[cC] \S+)* push",
    }.items()
}
# Piping into `tail` hides a runner's exit status, but not its summary.
FAILED_SUMMARY = re.compile(r"\b[1-9]\d* failed\b|^(?:--- )?FAIL(?:ED)?\b", re.MULTILINE)


@dataclass(frozen=True)
class Check:
    """A command whose failure stops the work, and a path that it ran on ("" for everything)."""

    purpose: str
    scope: str

    def covers(self, other: "Check") -> bool:
        return self.purpose == other.purpose and (not self.scope or f"{other.scope}/".startswith(f"{self.scope}/"))


def command_parts(command: str) -> list[str]:
    """The simple commands in a chain or pipe, without their quoted text."""
    return re.split(r"&&|[;|]", re.sub(r"\"[^\"]*\"|'[^']*'", "", command))


def checks_in(command: str) -> set[Check]:
    checks = set()
    for part in command_parts(command):
        for purpose, pattern in _CHECKS.items():
            if match := pattern.match(part):
                words = [] if purpose in ("commit", "push") else match["arguments"].split(">")[0].split()
                paths = [word for word in words if re.search(r"/|\.\w|^tests?$", word) and not word.startswith("-")]
                checks |= {Check(purpose, path.replace("::", "/").strip("./")) for path in paths or [""]}
    return checks
