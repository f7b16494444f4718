import pytest

from wsolstudio.formats.text import Decoder, UnknownEncoding

WESTERN = "vélo chèvre bête château garçon cœur maïs Bär Straße Äpfel niño pájaro maçã cão balões bjørn ræv får caffè"
OTHERS = {
    "cp1250": "kočka kůň ptáček jeřáb medvěd žába čáp łoś gęś koń pająk kuća őz tűz pisică",
    "cp1251": "кошка кот ёж як",
    "cp1253": "γάτα",
    "cp1254": "kuş ağaç",
    "cp932": "猫 犬 鹿 車 ねこ イヌ",
    "gbk": "狗 鸟 鱼 熊猫",
    "cp949": "개 고양이",
    "mac_roman": "vélo chèvre écureuil Bär Löwe Kühe niño pájaro",
    "cp850": "vélo chèvre écureuil Bär Löwe Kühe niño",
}


def table(tag):
    return "file,tags\r\n" + "IMG_0001.jpg,fish\r\n" * 200 + f"IMG_0002.jpg,{tag}\r\n"


@pytest.mark.parametrize("encoding", ["cp1252", "utf-8", "utf-8-sig", "utf-16"])
def test_what_excel_saves_in_the_west_needs_no_option(encoding):
    for text in map(table, [*WESTERN.split(), "Ann\N{RIGHT SINGLE QUOTATION MARK}s “big” cat at 20°C, 5 €"]):
        assert Decoder().decode(text.encode(encoding), "t.csv") == text


@pytest.mark.parametrize("encoding", OTHERS)
def test_one_word_in_another_code_page_is_refused_until_that_is_named(encoding):
    for text in map(table, OTHERS[encoding].split()):
        with pytest.raises(UnknownEncoding, match=r"t\.csv.*UTF-8.*--encoding"):
            Decoder().decode(text.encode(encoding), "t.csv")
        assert Decoder(encoding).decode(text.encode(encoding), "t.csv") == text


@pytest.mark.parametrize("named", [None, "windows-1251", "shift_jis"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_unicode_is_read_as_such_whatever_is_named(encoding, named):
    for text in ("é", "猫", "🐱", "a\u200b", table("кошка")):
        assert Decoder(named).decode(text.encode(encoding), "t.csv") == text


def test_an_encoding_that_does_not_fit_is_named():
    with pytest.raises(UnknownEncoding, match="nor cp932"):
        Decoder("cp932").decode("é,".encode("cp1252"), "t.csv")
