from dataclasses import dataclass
from typing import Literal

SCHEMA_VERSION = 1
Severity = Literal["low", "medium", "high", "critical"]


@dataclass(frozen=True)
class Finding:
    package: str
    cve: str
    severity: Severity


@dataclass(frozen=True)
class Advisory:
    scan_id: str
    findings: tuple[Finding, ...]
    schema_version: int = SCHEMA_VERSION
