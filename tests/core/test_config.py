import pytest

from recovery.core.config import ConfigError, change_settings, load_config
from recovery.core.redaction import redact


@pytest.fixture
def config(home, monkeypatch):
    monkeypatch.delenv("RECOVER_CONFIG", raising=False)
    home.mkdir()
    return home / "config.toml"


def test_a_pattern_is_added_to_the_built_in_rules(config):
    assert redact("acme-12") == "acme-12"
    config.write_text(r"redact_patterns = ['acme-\d+', '[A-Z]{8}']", encoding="utf-8-sig")
    once = redact("acme-12 and DB_PASS=" + "swordfish")
    assert redact(once) == once == "[REDACTED:custom] and DB_PASS=[REDACTED:password]"


def test_the_named_file_wins_and_must_exist(config, tmp_path, monkeypatch):
    config.write_text("redact_patterns = ['one']", encoding="utf-8")
    monkeypatch.setenv("RECOVER_CONFIG", str(tmp_path / "other.toml"))
    with pytest.raises(ConfigError, match="does not exist"):
        load_config()
    (tmp_path / "other.toml").write_text("redact_patterns = ['two']", encoding="utf-8")
    assert redact("one two") == "one [REDACTED:custom]"


def test_a_file_in_the_current_folder_is_not_read(config, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "config.toml").write_text("redact_patterns = ['one']", encoding="utf-8")
    assert redact("one") == "one"


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"redact_patterns = [", "not valid TOML"),
        (b"# caf\xe9\n", "not UTF-8"),
        (b"redact = []", "unknown setting 'redact'. Use one of: redact_patterns"),
        (b"redact_patterns = 'a'", "must be a list of strings"),
        (b"redact_patterns = ['a', 'swordfish(']", "entry 2 is not a regular expression"),
        (b"redact_patterns = ['a*']", "entry 1 matches empty text"),
        (b"reading = 'sometimes'", 'must be "ask", "always" or "never"'),
        (b"as_you_go = 'true'", "must be true or false"),
    ],
)
def test_a_bad_file_stops_the_run_before_anything_is_stored(cli, chat, config, home, content, message):
    config.write_bytes(content)
    status, out, err = cli(chat.decide().path)
    assert (status, out, err.count("\n")) == (1, "", 1)
    assert message in err
    assert "swordfish" not in err
    assert not list(home.rglob("*.jsonl"))


def test_a_change_keeps_comments_tables_and_a_link(config, tmp_path):
    kept = tmp_path / "dotfile.toml"
    kept.write_bytes(b'# mine\r\nreading = "ask" # for now\r\n[prices]\r\n"openai:x" = { input = 2, output = 10 }\r\n')
    config.symlink_to(kept)
    change_settings(reading="never", as_you_go=True, model=None)
    assert config.is_symlink()
    assert kept.read_bytes().startswith(b'# mine\r\nreading = "never" # for now\r\nas_you_go = true\r\n')
    assert load_config().prices == {"openai:x": (2, 10)}


def test_a_change_makes_the_file_and_a_wrong_one_is_not_written(home):
    assert (load_config().reading, load_config().as_you_go) == ("ask", False)
    change_settings(reading="always")
    with pytest.raises(ConfigError, match="reading must be"):
        change_settings(reading="sometimes")
    assert load_config().reading == "always"
    change_settings(reading=None)
    assert load_config().reading == "ask"
