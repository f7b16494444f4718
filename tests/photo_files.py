"""Picture files for tests, as cameras and photo managers write them."""

import io
import struct
from xml.sax.saxutils import escape

import cv2
import numpy as np
from PIL import Image, TiffImagePlugin

FIELDS = {"subject": "dc:subject", "piped": "lr:hierarchicalSubject", "slashed": "digiKam:TagsList"}
NAMESPACES = {
    "rdf": "http://www.w3.org/1999/02/22-rdf-syntax-ns#",
    "dc": "http://purl.org/dc/elements/1.1/",
    "lr": "http://ns.adobe.com/lightroom/1.0/",
    "digiKam": "http://www.digikam.org/ns/1.0/",
    "photoshop": "http://ns.adobe.com/photoshop/1.0/",
    "mwg-rs": "http://www.metadataworkinggroup.com/schemas/regions/",
}


def marked(seed=0, size=(96, 64)):
    """Light, with a dark square in the top left corner. Each seed gives other pixels."""
    width, height = size
    pixels = np.random.default_rng(seed).integers(205, 245, (height, width, 3), dtype=np.uint8)
    pixels[: height // 3, : height // 3] = 20
    return Image.fromarray(pixels)


def is_upright(pixels):
    corners = [pixels[y, x].mean() for y in (4, -5) for x in (4, -5)]
    return pixels.shape[1] > pixels.shape[0] and corners[0] < 70 and min(corners[1:]) > 170


def save(path, seed=0, **options):
    path.parent.mkdir(parents=True, exist_ok=True)
    marked(seed).save(path, **options)
    return path


def collection(folder, *names):
    """A different photo under each name."""
    for seed, name in enumerate(names):
        save(folder / name, seed)
    return folder


def xmp(extra="", **lists):
    bags = ""
    for field, items in lists.items():
        listed = "".join(f"<rdf:li>{escape(item)}</rdf:li>" for item in items)
        bags += f"<{FIELDS[field]}><rdf:Bag>{listed}</rdf:Bag></{FIELDS[field]}>"
    spaces = " ".join(f'xmlns:{prefix}="{address}"' for prefix, address in NAMESPACES.items())
    body = f"<rdf:RDF {spaces}><rdf:Description>{bags}{extra}</rdf:Description></rdf:RDF>"
    return f'<x:xmpmeta xmlns:x="adobe:ns:meta/">{body}</x:xmpmeta>'.encode()


def with_segment(jpeg, marker, payload):
    return jpeg[:2] + bytes([0xFF, marker]) + struct.pack(">H", len(payload) + 2) + payload + jpeg[2:]


def with_xmp(jpeg, packet):
    return with_segment(jpeg, 0xE1, b"http://ns.adobe.com/xap/1.0/\0" + packet)


def with_iptc(jpeg, *keywords):
    records = b"".join(b"\x1c\x02\x19" + struct.pack(">H", len(keyword)) + keyword for keyword in keywords)
    return with_segment(jpeg, 0xED, b"Photoshop 3.0\x008BIM\x04\x04\0\0" + struct.pack(">I", len(records)) + records)


def save_dng(path, seed=0, orientation=1, packet=None, time=None):
    """A Bayer mosaic of `marked`."""
    mosaic = np.asarray(marked(seed).convert("L"), dtype=np.uint16) ** 2
    tags = TiffImagePlugin.ImageFileDirectory_v2()
    identity = tuple(TiffImagePlugin.IFDRational(int(value)) for value in np.eye(3).ravel())
    for tag, kind, value in (
        (271, 2, "Test"),
        (272, 2, "Camera"),
        (274, 3, orientation),
        (33421, 3, (2, 2)),
        (33422, 1, b"\0\1\1\2"),
        (50706, 1, b"\1\4\0\0"),
        (50721, 10, identity),
        *([(700, 1, packet)] if packet else []),
        *([(306, 2, time)] if time else []),
    ):
        tags.tagtype[tag], tags[tag] = kind, value
    stream = io.BytesIO()
    Image.fromarray(mosaic).save(stream, "TIFF", tiffinfo=tags)
    grey, colour_filter = (struct.pack("<HHII", 262, 3, 1, meaning) for meaning in (1, 32803))
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(stream.getvalue().replace(grey, colour_filter, 1))
    return path


def save_clip(path, frames=120, rate=24, codec="mp4v"):
    """Each frame shows its own number, as eight stripes."""
    path.parent.mkdir(parents=True, exist_ok=True)
    writer = cv2.VideoWriter(str(path), cv2.VideoWriter.fourcc(*codec), rate, (128, 48))
    for number in range(frames):
        frame = np.zeros((48, 128, 3), np.uint8)
        frame[:32] = np.unpackbits(np.uint8(number)).repeat(16)[None, :, None] * 255
        frame[32:, :, 2] = 255
        writer.write(frame)
    writer.release()
    return path


def frame_number(pixels):
    return int(np.packbits(pixels[8, 8::16, 1] > 127)[0])
