def test_an_item_that_only_shares_a_further_quote_stays(cli, samples):
    hung = [samples / "advisory/hung.jsonl", "--workspace", samples / "advisory/workspace", "--no-index", "--json"]
    before = cli(*hung).json
    question = next(item for item in before["items"] if item["kind"] == "open_question")
    assert sum(any("loose end" in each["quote"] for each in item["evidence"]) for item in before["items"]) == 2
    cli("forget", question["id"])
    for after in (cli("show", before["session"]["id"], "--json"), cli(*hung)):
        assert [item["id"] for item in after.json["items"]] == [
            item["id"] for item in before["items"] if item is not question
        ]
        assert "loose end" not in after.out
