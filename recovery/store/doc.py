"""What marks a record as an imported doc. Its text is the record's one turn."""

from typing import Literal

from pydantic import BaseModel

ArticleType = Literal["howto", "troubleshooting", "architecture", "onboarding", "reference"]
ContextType = Literal[
    "implementation_plan", "technical_decision", "code_pattern", "user_feedback", "operational_runbook"
]


class DocInfo(BaseModel):
    article_type: ArticleType
    context_type: ContextType
    time: str  # when this version was imported: of two versions, the later stands
