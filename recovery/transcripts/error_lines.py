"""The forms in which compilers, test runners and shells print an error."""

import re

PLACE = r"[\w.@~/\\-]*\w\.[A-Za-z]{1,6}(?::\d+(?::\d+)?|\(\d+,\d+\))"  # in a file
FAILED_TEST = re.compile(r"\s*(?:--- FAIL: |FAILED \S+::|FAIL +\S+ > |\(fail\) |✕ |test \S+ \.\.\. FAILED)")
ERROR = re.compile(
    r"^\s*(?:\[[\w:-]+\] +)?(?:(?:[Ee]rror|ERROR|[Ff]atal|FATAL|panic)(?:\[\w+\])?:|[\w.]*(?:Error|Exception)(?: \[\w+\])?: "
    rf"|FAIL(?:ED)?\b|[✗×✘] |E {{2,}}\S|npm (?:ERR!|error)|CONFLICT \(|! \[|{PLACE}:? +(?!\s))|^{FAILED_TEST.pattern}"
    r"|\berror(?: [A-Z]+\d+|\[\w+\]):|: (?:fatal )?error: |command not found|: [Nn]o such file|: [Pp]ermission denied"
    r"|: [Oo]peration not permitted"
)
