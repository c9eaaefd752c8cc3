def test_an_edited_prompt_replaces_the_first_and_blocks_replace_the_text(load):
    blocks = [{"type": "text", "text": "Done."}]
    messages = [
        {"uuid": "a", "parent_message_uuid": "root", "sender": "human", "text": "Use Redis."},
        {"uuid": "b", "parent_message_uuid": "root", "sender": "human", "text": "Use SQLite."},
        {"uuid": "c", "parent_message_uuid": "b", "sender": "assistant", "text": "placeholder", "content": blocks},
    ]
    session = load({"conversations": [{"uuid": "x", "name": "Storage", "chat_messages": messages}]})
    assert (session.format, session.native_id, session.title) == ("claude-ai", "x", "Storage")
    found = [(turn.text, turn.abandoned) for turn in session.turns]
    assert found == [("Use Redis.", True), ("Use SQLite.", False), ("Done.", False)]
