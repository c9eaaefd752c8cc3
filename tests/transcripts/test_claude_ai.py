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


def test_a_paste_is_the_request_only_when_it_comes_alone(load):
    def message(text, name, content):
        return {"sender": "human", "text": text, "attachments": [{"file_name": name, "extracted_content": content}]}

    messages = [
        message("", "", "Cache the tables."),
        message("Is this right?", "paste-2.txt", "Never cache."),
        message("And this?", "spec.pdf", "Always cache."),
    ]
    assert [(turn.role, turn.text or turn.tool.target) for turn in load({"chat_messages": messages}).turns] == [
        ("user", "Cache the tables."),
        ("report", "Never cache."),
        ("user", "Is this right?"),
        ("tool", "spec.pdf"),
        ("user", "And this?"),
    ]
