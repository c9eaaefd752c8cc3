"""Words that mark judgment. The ranker learns a weight for each class, which so carries over between languages."""

import re

_CUES = {
    "reason": r"because|since|so that|otherwise|to avoid|to prevent|which means|that's why|due to|the reason|parce qu"
    r"|car|sinon|puisque|porque|weil|因为|因為|否则|否則|所以|避免|由于|原因|ため|ので|なぜなら",
    "contrast": r"instead|rather than|in favou?r of|as opposed to|(?<=, )not|(?<=— )not|no longer|au lieu|plutôt|en vez|statt"
    r"|而不是|而非|改为|改為|改成|改用|代わり|ではなく",
    "choice": r"decid\w+|decision|chose|go(?:ing)? with|opted|let's (?:go|do|use|keep)|recommend\w*|prefer\w*|deliberate\w*"
    r"|intentional\w*|on purpose|by design|trade-?off|décision|choisi\w*|recommand\w+|决定|決定|选择|選擇|采用|採用|方案|建议|建議",
    "dropped": r"rejected|abandon\w*|revert\w*|ruled out|red herring|overkill|not worth|won't work|wouldn't (?:work|help)"
    r"|didn't (?:work|help)|dead end|too brittle|scrap\w*|undo|rejeté\w*|annul\w+|放弃|放棄|不行|撤销|却下",
    "rule": r"never|always|must|do not|don't|dont|should not|shouldn't|from now on|in the future|going forward|jamais"
    r"|toujours|ne doit|nunca|siempre|不要|必须|必須|应该|應該|始终|禁止|一律|しないで",
    "limit": r"can't|cannot|doesn't support|does not support|only (?:works|supports|fires|runs)|requires?|limitation"
    r"|silently|not supported|isn't available|impossible|ne peut|无法|無法|不能|不支持|不支援|できない",
    "cause": r"root cause|the (?:real |actual )?(?:problem|issue|bug) (?:is|was)|turns? out|turned out|caused by"
    r"|culprit|le problème|la cause|根因|根本原因|问题在|問題在|問題是",
    "open": r"not yet|haven't|hasn't|still (?:need|open|unknown|fail)\w*|follow-?up|later|defer\w*|for now|unresolved"
    r"|untested|unverified|out of scope|todo|next steps?|remains?|did not run|didn't (?:run|test|verify)|plus tard"
    r"|pas encore|尚未|还没|還沒|之后|之後|待办|待辦|後で",
    "concession": r"you're right|you are right|good (?:catch|point|call)|i was wrong|my mistake|fair (?:point|enough)"
    r"|i misread|correction|tu as raison|vous avez raison|你说得对|你說得對|抱歉|おっしゃる通り",
    "narration": r"let me|now i|i'll (?:check|read|look|start|run)|i'm (?:checking|reading|looking|going)|now let"
    r"|je vais|让我|讓我|我先|接下来",
    "success": r"(?:tests?|checks?|lint) (?:all )?pass\w*|all (?:green|done|good)|committed|pushed|successfully|完成",
    "hedge": r"maybe|perhaps|might|could|probably|possibly|i think|i wonder|peut-être|可能|也许|也許",
}

# No \b: word boundaries mean nothing in scripts that have no spaces.
_ANY_CUE = re.compile(rf"(?<![a-z'])(?:{'|'.join(f'(?P<{name}>{words})' for name, words in _CUES.items())})(?![a-z])")
_WEIGHING = re.compile(
    r"because|instead|rather than|won't work|wouldn't|can't|root cause|trade-?off|decid|因为|因為|而不是"
)

ASSENT = re.compile(
    r"\W*(?:y(?:es|eah|ep|up)?|ok(?:ay)?|sure|go ahead|do it|sounds good|agreed?|lgtm|please do|proceed|let'?s (?:do|go)"
    r"|perfect|great|oui|d'accord|sí|ja)\b|\W*(?:好|可以|是的|对|對|はい)",
    re.IGNORECASE,
)
OBJECTION = re.compile(
    r"\W*(?:no+|nope|wait|stop|hm+|but|actually|don'?t|do not|why (?:did|are|do)|that'?s (?:not|wrong)|i don'?t|non|nein)\b"
    r"|\W*(?:不|别|別|いや)",
    re.IGNORECASE,
)
REQUESTS = re.compile(r"(?i)\b(?:can|could) (?:we|you)(?! (?:explain|check|look|review|tell|see|investigate))")
DIRECTS = re.compile(
    r"(?i)\b(?:let['’]?s"
    r"|should(?:n['’]t)?|must|(?:i|we)(?:['’]d| would| do not| don['’]t)? (?:want|need|prefer|like|rather|think)|instead"
    r"|what if|how about|no need|never|always|make sure|ensure|keep|leave)\b"
    r"|(?:^|[.,;!] )(?:please |just |ok |no )?(?:don['’]?t|do not|use|remove|drop|make|add|change|move|skip|ignore)\b"
    r"|不要|应该|應該|改成|改用|\b(?:il faut|je veux|on doit)\b"
)
POINTS_BACK = re.compile(
    r"(?i)^(?:(?:this|that|these|those|both|neither|either)(?:['’]s|,| (?:is|are|was|were|would|will|can|could|should|has|have"
    r"|also|way|one|just|only|\w+s)\b)|(?:it|they)\b|(?:instead|otherwise|then|which)\b)"
)


def normalise(text: str) -> str:
    return text.lower().replace("’", "'")


def cues(text: str) -> list[str]:
    return sorted({match.lastgroup for match in _ANY_CUE.finditer(normalise(text)) if match.lastgroup})


def weighs_something(text: str) -> bool:
    """A quick sieve for the long asides, which are mostly narration."""
    return bool(_WEIGHING.search(normalise(text)))
