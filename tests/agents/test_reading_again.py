import re

from recovery.agents.mcp import reading


def test_force_has_a_session_read_again_after_a_poor_answer(chat, key):
    def asked(**options):
        reply = reading.recover_session(str(chat.path), read_closely=True, **options)
        return re.findall(r"^Request (\w+)", getattr(reply, "text", reply))

    chat.decide()
    (request,) = asked()
    reading.submit_answer(request, '{"items": []}')
    assert (asked(), asked(force=True)) == ([], [request])
