import codecs
import os
import re

import pytest

from soulcheck.errors import InputError
from soulcheck.files import clean_text, read_source, read_text
from soulcheck.files.warnings import collecting_warnings

TEXT = "# Wren 🧭\n\n반말로 해. Café.\n"
ENGLISH = "# Tern\n\nYou’re Tern. You don’t flatter — ever.\n\n## Voice\n\n• Short\n• Dry, as in “no.”\n"
FRENCH = "# Sterne\n\nTu réponds brièvement, sans flatterie.\n\n## Mémoire\n\nTes notes sont là, près de l’entrée.\n"
GERMAN = "# Möwe\n\nDu heißt Möwe. Antworte kurz und höflich, ohne Übertreibung.\n"
PORTUGUESE = "# Andorinha\n\nVocê é a Andorinha. Quando não souber, diga que não sabe e peça mais informações.\n"
KOREAN = "# 나루\n\n너는 나루야. 선장에게 반말로 짧게 대답해.\n\n## 기억\n\n기억은 금고에 둬. 출처를 지어내지 마.\n"
JAPANESE = "# ツバメ\n\nあなたはツバメです。短く答えてください。知らないことは知らないと言ってください。\n"
RUSSIAN = "# Крачка\n\nТы Крачка. Отвечай коротко и честно. Если не знаешь ответа, так и скажи.\n"
SPEC = "kind: suite\nname: tern\nprobes:\n  - id: who\n    prompt: {}\n"


def read_with_warnings(path):
    with collecting_warnings() as warnings:
        return read_text(path), warnings


def named_in(warning):
    """Python's name for the code page in a warning."""
    found = re.search(r"is not UTF-8, and was read as (\S+)\. If that is wrong, save it as UTF-8", warning)
    return codecs.lookup(found[1]).name


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    ("bom", "encoding"),
    [
        *((bom, encoding) for bom in ("", "\ufeff") for encoding in ("utf-8", "utf-16-le", "utf-16-be")),
        ("\ufeff", "utf-32-le"),
        ("\ufeff", "utf-32-be"),
    ],
)
def test_unicode_copies_read_alike_and_write_back_unchanged(write, bom, encoding, newline):
    data = (bom + TEXT.replace("\n", newline)).encode(encoding)
    path = write("SOUL.md", data)
    source = read_source(path)
    assert read_text(path) == TEXT
    assert source.text == TEXT.replace("\n", newline)
    assert source.encode(source.text) == data


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_unicode_of_any_script_or_length_is_read_without_a_warning(write, encoding):
    for text in (ENGLISH, FRENCH, KOREAN, JAPANESE, RUSSIAN, "Hi", "5 €", "Кто ты такой?\n"):
        assert read_with_warnings(write("SOUL.md", text.encode(encoding))) == (text, [])
    assert read_with_warnings(write("SOUL.md", b"")) == ("", [])


def test_utf8_is_known_by_a_letter_at_the_end_of_a_long_file(write):
    text = "Be brief.\n" * 30_000 + "Café"
    assert read_with_warnings(write("SOUL.md", text)) == (text, [])


@pytest.mark.parametrize(
    "text", ["Hi", "Ã©", "é", "<?xml encoding='cp1251'?>é", "+AGE- ~{", "You are\0 Wren\0.", "\x1b$B말"]
)
def test_valid_utf8_is_never_taken_for_anything_else(write, text):
    source = read_source(write("SOUL.md", text))
    assert (source.text, source.encoding) == (text, "utf-8")


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        *((text, "cp1252") for text in (ENGLISH, FRENCH, GERMAN, PORTUGUESE, SPEC.format("¿Cómo estás, señor?"))),
        ("It’s a “café” — Größe, 5 €.", "cp1250"),  # Windows-1252 has the same bytes for it.
        *((text, "cp949") for text in (KOREAN, SPEC.format("너는 누구야?"))),
        ("너는 누구야? 반말로 짧게 대답하고, 모르는 것은 모른다고 말해.", "cp949"),
        ("You don’t flatter — ever.\n", "cp1252"),
        (SPEC.format("あなたは誰ですか"), "cp932"),
        (JAPANESE + "C:\\notes ~\n", "cp932"),
        (RUSSIAN, "cp1251"),
    ],
)
def test_legacy_text_is_read_with_a_warning_that_names_its_code_page(write, text, encoding):
    path = write("old.txt", text.encode(encoding))
    read, (warning,) = read_with_warnings(path)
    assert (read, named_in(warning)) == (text, encoding)
    assert read_source(path).encode(text) == path.read_bytes()


@pytest.mark.parametrize(
    "data",
    [
        "Příliš krátké".encode("cp1250"),
        JAPANESE.encode("cp932"),
        "Кто ты такой?".encode("cp1251"),
        "Kaç yaşındasın?".encode("cp1254"),
        "あなたは誰ですか".encode("shift_jis"),
        "你是谁？请用简短的句子回答，不知道就说不知道，永远不要编造来源。".encode("gbk"),
        "AI는".encode("cp949"),
        "It’s a café".encode("mac_roman"),
        "é\n".encode() + "café".encode("cp1252"),
    ],
)
def test_doubtful_legacy_text_is_never_read_in_silence(write, data):
    path = write("old.txt", b"prompt\n" + data + b"\n")
    read, (warning,) = read_with_warnings(path)
    assert str(path) in warning and read == path.read_bytes().decode(named_in(warning))


def test_check_names_the_code_page_of_each_legacy_file(folder):
    (folder.folder / "SOUL.md").write_bytes(KOREAN.encode("cp949"))
    (folder.folder / "probes.csv").write_bytes("id,prompt\nwho,Who’s at the café?\n".encode("cp1252"))
    spec = folder.suite(probes="probes.csv")
    ended = folder.cli("check", spec, "--json")
    warnings = [warning for warning in ended.json["warnings"] if "UTF-8" in warning]
    assert (ended.code, len(warnings)) == (0, 2)
    assert {os.path.split(warning.partition(" is not")[0])[1]: named_in(warning) for warning in warnings} == {
        "SOUL.md": "cp949",
        "probes.csv": "cp1252",
    }
    assert "was read as cp949" in folder.cli("check", spec).out


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"PK\x03\x04rest", "Excel"),
        (b"{\\rtf1 Wren}", "rich text"),
        (bytes(range(256)), "binary"),
        ("Wren".encode("utf-16")[:-1], "cut short"),
        ("Wren\n".encode("utf-16") + b"Be brief.\r\n", "cut short or damaged"),
        (b"x" * 301, "limit of 300 bytes"),
    ],
)
def test_unreadable_content_names_its_cause(write, data, message):
    with pytest.raises(InputError, match=message):
        read_text(write("SOUL.md", data), limit=300)


def test_wrong_paths_name_their_cause(tmp_path):
    (tmp_path / "SOUL.md").touch()
    os.mkfifo(tmp_path / "pipe")
    causes = {"soul.txt": 'did you mean "SOUL.md"', ".": "is a folder", "pipe": "is a pipe", "a/b": "no folder"}
    for name, cause in causes.items():
        with pytest.raises(InputError, match=cause):
            read_text(tmp_path / name)


def test_nul_and_lone_surrogates_are_replaced(write):
    assert clean_text("a\0b\ud83dc\ud83e\udded") == "a\ufffdb\ufffdc🧭"
    assert read_text(write("nul.md", "You are\0 Wren.")) == "You are\ufffd Wren."
