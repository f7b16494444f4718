"""Feeds damaged files to every reader that the project wrote. Each must give a result or a StudioError, in time.

    python benchmarks/fuzz.py --minutes 10

The minutes are of processor time, so a busy machine tries as many inputs. An input that fails is kept in
benchmarks/out/fuzz. Needs a POSIX system, for its timer.
"""

import argparse
import json
import random
import re
import signal
import sys
import tempfile
import time
import traceback
from collections import Counter
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PIL import Image

from wsolstudio.core.errors import StudioError
from wsolstudio.formats.keywords import Keywords
from wsolstudio.formats.text import Decoder
from wsolstudio.imaging.identity import identify
from wsolstudio.imaging.metadata import read_metadata
from wsolstudio.imaging.pixels import read_pixels
from wsolstudio.store import Store
from wsolstudio.workflows.import_plan import ImportOptions
from wsolstudio.workflows.importing import apply_plan
from wsolstudio.workflows.scanning import replan, scan

HANG_SECONDS = 5
"""Of processor time, for one input."""
KEPT = Path(__file__).parent / "out" / "fuzz"

TOKENS = [
    *(
        text.encode()
        for text in ("", "-1", "0", "1e999", "NaN", "null", "true", "[]", "{}", '""', "猫", "..", "²", "٣")
    ),
    *(b"9" * 5000, b"\\ud800", b"\\u0000", b"&#0;", b"&a;", b"<!DOCTYPE a [<!ENTITY a 'a'>]>", b"&a [*a]", b"!!binary"),
    *(bytes([byte]) for byte in b"\0\t\n\r \"',;|/\\<>[]{}:\xff"),
    *(b"\xef\xbb\xbf", b"\xff\xfe", b"\xff\xd9", b"\xff\xff\xff\xff", b"\0\0\0\1", b"[" * 3000, b"<a>" * 3000),
]
XMP = b"""<x:xmpmeta xmlns:x="adobe:ns:meta/"><rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">
<rdf:Description xmlns:dc="http://purl.org/dc/elements/1.1/" xmlns:lr="http://ns.adobe.com/lightroom/1.0/">
<dc:subject><rdf:Bag><rdf:li>cat</rdf:li></rdf:Bag></dc:subject>
<lr:hierarchicalSubject><rdf:Bag><rdf:li>People|Ann</rdf:li></rdf:Bag></lr:hierarchicalSubject>
</rdf:Description></rdf:RDF></x:xmpmeta>"""
COCO = {
    "images": [{"id": 1, "file_name": "a.jpg", "width": 48, "height": 32}],
    "annotations": [
        {"image_id": 1, "category_id": 1, "bbox": [1, 2, 20, 20], "iscrowd": 0, "segmentation": outline}
        for outline in (
            [[1, 2, 21, 2, 9, 22]],
            {"size": [32, 48], "counts": [70, 9, 23, 12, 1422]},
            {"size": [32, 48], "counts": "V29g03g[1"},
        )
    ],
    "categories": [{"id": 1, "name": "cat"}],
}
TEXTS = {
    "lists.csv": 'Pets\nfile,tags,split\na.jpg,"cat;dog",train\nb.jpg,vélo,val\n',
    "flags.csv": "id;file;cat;dog\n1;a;1;0\n2;b;0;1\n",
    "bare.tsv": "cat, dog\ta.jpg\n['fox']\tb.jpg\n",
    "coco.json": json.dumps(COCO),
    "voc/Annotations/a.xml": "<annotation><filename>a.jpg</filename><size><width>48</width><height>32</height></size>"
    "<object><name>cat</name><difficult>0</difficult>"
    "<bndbox><xmin>2</xmin><ymin>3</ymin><xmax>20</xmax><ymax>20</ymax></bndbox></object></annotation>",
    "voc/ImageSets/Main/cat_train.txt": "a 1\nb -1\n",
    "voc/ImageSets/Main/train.txt": "a\nb\n",
    "yolo/data.yaml": "train: images/train\nnc: 2\nnames:\n  0: cat\n  1: dog\n",
    "yolo/labels/train/a.txt": "0 0.5 0.5 0.2 0.4\n1 0.1 0.1 0.9 0.1 0.5 0.9\n",
    "darknet/classes.txt": "cat\ndog\n",
    "darknet/b.txt": "1 0.5 0.5 0.2 0.4\n",
    "sidecar.xmp": XMP.decode(),
}


class Hang(BaseException):
    """Not an Exception, which a reader might catch."""


@dataclass(frozen=True)
class Target:
    file: Path
    clean: bytes
    read: Callable[[Path], object]


def mutate(data: bytes, chance: random.Random) -> bytes:
    for _ in range(chance.choice((1, 1, 2, 3, 8))):
        start = chance.randrange(len(data) + 1)
        end = start + chance.choice((0, 1, 1, 4, 30))
        if chance.random() < 0.4 and (values := list(re.finditer(rb'"[^"]*"|\[[^][]*]|[\w.]+', data))):
            start, end = chance.choice(values).span()  # A whole value, so that the file still parses.
        pieces = (chance.choice(TOKENS), chance.randbytes(end - start), data[start:end] * chance.choice((2, 200)))
        [piece] = chance.choices(pieces, weights=(3, 1, 1))
        data = data[:start] if chance.random() < 0.03 else data[:start] + piece + data[end:]
    return data[: 2**20]


def make_targets(folder: Path, store: Store) -> list[Target]:
    noise = np.random.default_rng(0).integers(0, 255, (2, 32, 48, 3), dtype=np.uint8)
    (folder / "photos").mkdir()
    for name, pixels in zip("ab", noise, strict=True):
        Image.fromarray(pixels).save(folder / "photos" / f"{name}.jpg")
    plan = scan(folder / "photos")

    def read_table(file: Path) -> None:
        apply_plan(store, replan(plan, ImportOptions(tags=file))).lines()

    def read_boxes(file: Path) -> None:
        top = folder / file.relative_to(folder).parts[0]
        apply_plan(store, replan(plan, ImportOptions(tags=top, boxes=top))).lines()

    targets = []
    for name, text in TEXTS.items():
        read = {".csv": read_table, ".tsv": read_table, ".xmp": read_sidecar}.get(Path(name).suffix, read_boxes)
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(text.encode())
        targets.append(Target(folder / name, text.encode(), read))
    exif = Image.Exif()
    exif.update({274: 6, 0x9C9E: "cat;dog".encode("utf-16-le")})
    exif.get_ifd(0x8769)[0x9003] = "2024:06:01 12:00:00"
    for suffix in ("jpg", "png", "avif", "tif"):
        Image.fromarray(noise[0] // 32).save(file := folder / f"picture.{suffix}", exif=exif.tobytes(), xmp=XMP)
        targets.append(Target(file, file.read_bytes(), read_picture))
    return targets


def read_sidecar(file: Path) -> None:
    keywords = Keywords()
    keywords.add_xmp(file.read_bytes())
    keywords.tags()


def read_picture(file: Path) -> None:
    picture, keywords = identify(file), Keywords()
    if picture.width * picture.height < 10**7:  # A damaged header may claim more, and is then slow but right.
        pixels = read_pixels(picture)
        if pixels.shape != (picture.height, picture.width, 3):
            raise AssertionError(f"{picture} was decoded to {pixels.shape}")
    keywords.add_metadata(read_metadata(file), Decoder())
    keywords.tags()


def attempt(target: Target, data: bytes) -> str:
    """ "read", "refused", or a traceback."""
    target.file.write_bytes(data)
    signal.setitimer(signal.ITIMER_PROF, HANG_SECONDS)
    try:
        target.read(target.file)
    except StudioError:
        return "refused"
    except Exception, Hang:
        return traceback.format_exc(limit=-3)
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
        target.file.write_bytes(target.clean)
    return "read"


def hang(*_: object) -> None:
    raise Hang


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--minutes", type=float, default=10)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    signal.signal(signal.SIGPROF, hang)
    chance, counts, faults = random.Random(arguments.seed), Counter[tuple[str, str]](), set()
    with tempfile.TemporaryDirectory() as scratch, closing(Store(Path(scratch, "project"), create=True)) as store:
        targets = make_targets(Path(scratch), store)
        for target in targets:
            target.read(target.file)  # Mutations of a file that is refused anyway would show nothing.
        deadline = time.process_time() + 60 * arguments.minutes
        while time.process_time() < deadline:
            target = chance.choice(targets)
            outcome = attempt(target, data := mutate(target.clean, chance))
            counts[target.file.name, outcome if outcome in ("read", "refused") else "failed"] += 1
            if (place := tuple(re.findall(r'File ".*', outcome))) and place not in faults:
                faults.add(place)
                KEPT.mkdir(parents=True, exist_ok=True)
                (kept := KEPT / f"{arguments.seed}-{len(faults)}-{target.file.name}").write_bytes(data)
                print(f"{kept}\n{outcome[-1500:]}", flush=True)
    print(f"{'file':16}{'read':>9}{'refused':>9}{'failed':>9}")
    for name in (target.file.name for target in targets):
        print(f"{name:16}" + "".join(f"{counts[name, outcome]:9,}" for outcome in ("read", "refused", "failed")))
    print(f"{counts.total():,} inputs in {arguments.minutes:g} minutes of processor time")
    print(f"Tracebacks and hangs: {len(faults)} (target 0)")
    return bool(faults)


if __name__ == "__main__":
    sys.exit(main())
