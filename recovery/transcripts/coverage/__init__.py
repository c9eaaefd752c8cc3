"""How much of a file's prose its reader understood.

`prose` finds what may be conversation, knowing no format. `tally` notes it as a reader goes, and `measuring` holds it
against the turns. A reader needs no code for this, but for `SessionBuilder.skip` where no name says what it leaves out.
"""
