"""A handoff's sections, and the ranks of what is offered for them."""

SECTIONS = (
    GAPS := "Gaps in this record",
    REQUEST := "What the user wants now",
    OVERTAKEN := "Said before the user changed course. It holds only where it fits the above",
    STOP := "Where it stopped",
    NEXT := "Next steps",
    RULES := "The user's rules",
    PLAN := "The approved plan",
    GOAL := "Goal",
    DONE := "What was done",
    DECISIONS := "Decisions, and why",
    CONSTRAINTS := "Constraints",
    OPEN := "Open questions",
    DEAD_ENDS := "Dead ends",
    HISTORY := "Worth a look: earlier quotations, in order. They may not be what was decided, or what still holds",
)
# Ranks. A session that finished cleanly gets nothing from DETAIL on.
FIRST, NEEDED, USEFUL, DETAIL, SPARE = 0, 10, 20, 30, 40
