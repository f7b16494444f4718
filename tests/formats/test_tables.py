import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from wsolstudio.core.errors import StudioError
from wsolstudio.formats import table_rows
from wsolstudio.formats.names import NameIndex
from wsolstudio.formats.tables import read_table
from wsolstudio.formats.text import Decoder

NAMES = ["a.jpg", "b.jpg", "c.jpg"]
CLEAN = {"a.jpg": {"cat", "dog"}, "b.jpg": {"traffic light"}}


def read(folder, text, names=NAMES, encoding="utf-8", **options):
    (folder / "tags.csv").write_bytes(text.encode(encoding))
    index, tags = NameIndex(names), {}
    for entry in read_table(folder / "tags.csv", index, Decoder(), **options).entries:
        for name in index.find(entry.name):
            tags.setdefault(name, set()).update(entry.tags)
    return {name: found for name, found in tags.items() if found}


SHAPES = {
    "lists": "file,tags\na.jpg,cat;dog\nb.jpg,traffic light\nc.jpg,\n",
    "no header": "a.jpg,cat|dog\nb.jpg,traffic light",
    "tabs": "file\ttags\na.jpg\tcat, dog\nb.jpg\ttraffic light\n",
    "pipes": "file|tags\na.jpg|cat|dog\nb.jpg|traffic light\n",
    "unquoted": "file,tags\na.jpg,cat,dog\nb.jpg,traffic light\n",
    "unquoted in front": "tags;file\ncat;dog;a.jpg\ntraffic light;b.jpg\n",
    "unquoted in front, no header": "cat,dog,a.jpg\ntraffic light,b.jpg\n",
    "excel": 'sep=;\r\nPets;;\r\nBy me;2024;\r\n;;\r\n;Datei;Tiere\r\n;A.JPG;"cat;dog"\r\n\r\n;b; traffic light \r\n',
    "old mac": "file,tags\ra.jpg,cat;dog\rb.jpg,traffic light\r",
    "lines in a cell": 'file,tags\na.jpg,"cat\ndog"\nb.jpg,traffic light\n',
    "python lists": ",image,labels\n0,a.jpg,\"['cat', 'dog']\"\n1,b.jpg,['traffic light']\n2,c.jpg,[]\n",
    "a row a tag": "label,filename\ncat,a.jpg\ndog,a.jpg\nlabel,filename\ntraffic light,b.jpg\nN/A,c.jpg\n",
    "a row a box": "filename,width,class,xmin\na.jpg,96,cat,1\na.jpg,96,dog,0\nb.jpg,96,traffic light,1\n",
    "a row a box, no header": "a.jpg,1,2,30,40,cat\na.jpg,5,6,70,80,dog\nb.jpg,1,1,9,9,traffic light\n",
    "numbered columns": "file,tag 1,tag 2,notes\na.jpg,cat,dog,nice\nb.jpg,traffic light,,\n",
    "name beside number": "file,label,class_name\na.jpg,0,cat\na.jpg,1,dog\nb.jpg,2,traffic light\n",
    "flags": "id,cat,file,dog,traffic light\n0,1,a.jpg,1,0\n1,0,b.jpg,0,1\n,1,Total,1,1\n",
    "flags in words": "file;cat;dog;traffic light;notes\na.jpg;TRUE;x;no;nice\nb.jpg;FALSE;;1,0;\n",
    "formatted flags": "file,cat,dog,traffic light\na.jpg,1.00E+00,1.0,-1\nb.jpg,0.00E+00,0.0,1\n",
    "counts": "file,width,cat,dog,traffic light\na.jpg,96,2,1,0\nb.jpg,96,0,0,3\n",
    "missing photos first": "Bild,cat,dog,traffic light\ny,1,0,0\nz,0,0,0\na,1,1,0\nb,0,0,1\n",
    "a title of known words": "Label list,Date\nphoto,cat,dog,traffic light\na,1,1,0\nb,0,0,1\n",
    "a title, no header": "My pets\ncat;dog,a.jpg\ntraffic light,b.jpg\n",
    "east asian marks": "文件,标签\na.jpg,cat、dog\nb.jpg,traffic light\N{FULLWIDTH SEMICOLON}\n",
    "typed quotes": "file,tags\na.jpg,“cat,dog”\nb.jpg,'traffic light'\n",
    "a mark at the end": 'file,tags\na.jpg,"cat,dog;"\nb.jpg,traffic light;\n',
    "python tuples": "file,tags\na.jpg,\"('cat', 'dog')\"\nb.jpg,\"('traffic light',)\"\n",
    "dates, no header": "a.jpg,cat;dog,2024-06-01 12:00\nb.jpg,traffic light,1.6.2024\n",
    "flags and notes": "file,cat,dog,traffic light,notes\na.jpg,1,1,0,yes\nb.jpg,0,0,1,\n",
    "pasted names": "file,tags\n\u202aa.jpg\u202c,cat;dog\nb.jpg,traffic light\n,two photos\n",
    "foreign paths": "path,tags\nC:\\Users\\me\\a.jpg,cat;dog\n./b.png,traffic light\n",
}


@pytest.mark.parametrize("shape", SHAPES)
def test_every_shape_gives_the_same_tags(tmp_path, shape):
    assert read(tmp_path, SHAPES[shape]) == CLEAN


@pytest.mark.parametrize("rows", [2, 60])
@pytest.mark.parametrize(
    ("encoding", "tag"),
    [
        *[(encoding, "猫") for encoding in ("utf-8", "utf-8-sig", "utf-16")],
        *[("cp1252", tag) for tag in ("vélo", "Bär", "niño", "chèvre", "maçã", "rådjur")],
        ("utf-16-le", "vélo"),
    ],
)
def test_encodings(tmp_path, encoding, tag, rows):
    text = "file,tags\r\n" + f"a.jpg,{tag}\r\n" * rows
    assert read(tmp_path, text, encoding=encoding) == {"a.jpg": {tag}}


def test_other_tags_joined_by_an_unknown_mark_are_pointed_out(tmp_path):
    assert read(tmp_path, "a.jpg,cat/dog\nb.jpg,cat\nc.jpg,dog\n")["a.jpg"] == {"cat/dog"}
    assert "'cat/dog'" in read_table(tmp_path / "tags.csv", NameIndex(NAMES), Decoder()).notes[0]


def test_spaces_separate_only_on_request(tmp_path):
    text = "image_name,tags\na,cat dog\nb,cat\nc,dog\n"
    assert read(tmp_path, text)["a.jpg"] == {"cat dog"}
    assert "spaces" in read_table(tmp_path / "tags.csv", NameIndex(NAMES), Decoder()).notes[0]
    assert read(tmp_path, text, split_on_spaces=True)["a.jpg"] == {"cat", "dog"}


@pytest.mark.parametrize(
    ("text", "names", "expected"),
    [
        ("id,file,tags\n1,2.jpg,cat\n2,1.jpg,dog\n", ["1.jpg", "2.jpg"], {"2.jpg": {"cat"}, "1.jpg": {"dog"}}),
        (",image,label\n1,2,cat\n2,1,dog\n", ["1.jpg", "2.jpg"], {"2.jpg": {"cat"}, "1.jpg": {"dog"}}),
        ("id,label\n7,cat\n", ["007.jpg"], {"007.jpg": {"cat"}}),
        ("image,label\nimage,cat\n", ["image.jpg"], {"image.jpg": {"cat"}}),
        ("image,label\na,cat\nb,cat\n", ["a.jpg", "b.jpg", "cat.jpg"], {"a.jpg": {"cat"}, "b.jpg": {"cat"}}),
        ("file,label\na.jpg,0\nb.jpg,1\n", NAMES, {"a.jpg": {"0"}, "b.jpg": {"1"}}),
        ("file,raccoon\na.jpg,1\nb.jpg,0\n", NAMES, {"a.jpg": {"raccoon"}}),
        ("file,猫,犬\na.jpg,1,0\n", NAMES, {"a.jpg": {"猫"}}),
        ("a.jpg;fox, red|deer\n", NAMES, {"a.jpg": {"fox, red", "deer"}}),
        (
            "File,RelativePath,Species\n1.jpg,x,deer\n1.jpg,y,fox\n",
            ["x/1.jpg", "y/1.jpg"],
            {"x/1.jpg": {"deer"}, "y/1.jpg": {"fox"}},
        ),
    ],
)
def test_cells_that_could_be_misread(tmp_path, text, names, expected):
    assert read(tmp_path, text, names) == expected


def test_a_split_column_is_no_tag(tmp_path):
    (tmp_path / "t.csv").write_text("file,animal,split\na.jpg,cat,Training\nb.jpg,train,valid\n")
    entries = read_table(tmp_path / "t.csv", NameIndex(NAMES), Decoder()).entries
    assert [(entry.tags, entry.split) for entry in entries] == [(("cat",), "train"), (("train",), "val")]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "empty"),
        ("file,tags\nz.jpg,cat\n", "names none of the photos.*z.jpg"),
        ("file,kind,place\na.jpg,cat,home\n", "which column.*kind.*place"),
        ("a.jpg,1,0\nb.jpg,0,1\n", "no header"),
        ("file,cat,dog\na.jpg,1,0\nb.jpg,0,?\nc.jpg,0,1\n", "Line 3.*'\\?' under 'dog'"),
        ('file,tags\na.jpg,"cat\nb.jpg,dog\n', "Line 2.*quotation"),
        ("file,tags,notes\na.jpg,cat,dog,nice\n", "Line 2.*more cells"),
        ("file,cat,dog,fox\na.jpg,1,0,0.5\nb.jpg,0,1,1\n", "Line 2.*'0.5' under 'fox'"),
        ("a.jpg" + ",x" * table_rows.MAX_LINE_LENGTH, "Line 1.*too long"),
        ("file,tags,\n,cat,dog\na.jpg,1,0\n", "Line 2.*headings on one row"),
        ("file,tag\na.jpg,cat\n,dog\nb.jpg,cat\n", "Line 3.*names no photo"),
        ("file,tag\na.jpg,dog\nb.jpg,cat\n,dog\n", "Line 4.*names no photo"),
        ("tag,file\ncat,a.jpg\n,b.jpg\n,c.jpg\ndog,b.jpg\n,c.jpg\n", "merged cells"),
        ("cat,a.jpg,b.jpg\ndog,c.jpg\n", "Line 1.*several photos"),
        ("tag,files\ncat,a.jpg|b.jpg\ndog,c.jpg\n", "Line 2.*each photo a row"),
        ("file,tags\na.jpg,cat\nb.jpg;dog\nc.jpg,dog\n", "Line 3.*',' between cells"),
        ("file,cat,dog,fox,category\na.jpg,1,0,0,wild\nb.jpg,0,1,1,tame\n", "'category' or as 0/1"),
        ("PK\3\4", "workbook"),
        ("a.jpg" + ",x" * table_rows.MAX_COLUMNS, "too many columns"),
        ("\n" * (table_rows.MAX_ROWS + 1), "too many rows"),
    ],
    ids=lambda value: value[:20],
)
def test_what_is_unclear_is_refused_with_its_cause(tmp_path, text, cause):
    with pytest.raises(StudioError, match=cause):
        read(tmp_path, text)


def test_a_table_over_the_limit_is_refused(tmp_path):
    with (tmp_path / "t.csv").open("wb") as file:
        file.truncate(2**30)
    with pytest.raises(StudioError, match="limit is 64 MB"):
        read_table(tmp_path / "t.csv", NameIndex(NAMES), Decoder())


TAGS = st.sets(st.sampled_from(["cat", "traffic light", "a/b", "<b>&", "=1+1", "..", "CON", "猫", 'a "b"']), min_size=1)


@given(
    st.dictionaries(st.sampled_from(NAMES), TAGS, min_size=1),
    st.sampled_from(",;\t"),
    st.sampled_from(",;|"),
    st.booleans(),
    st.sampled_from([1, -1]),
)
def test_what_a_spreadsheet_writes_is_read_back(tmp_path_factory, tags, separator, joiner, header, order):
    rows = [["file", "tags"]] * header + [[name, joiner.join(sorted(found))] for name, found in tags.items()]
    csv.writer(text := io.StringIO(), delimiter=separator).writerows(row[::order] for row in rows)
    assert read(tmp_path_factory.mktemp("table"), text.getvalue()) == tags
