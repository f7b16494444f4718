"""Tags from the keywords that photo managers write into a photo or its sidecar."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from xml.etree.ElementTree import Element

from defusedxml import DefusedXmlException, ElementTree

from wsolstudio.core.errors import StudioError
from wsolstudio.core.tag import tag_key, tidy_tag
from wsolstudio.formats.text import Decoder, UnknownEncoding
from wsolstudio.imaging.metadata import Metadata
from wsolstudio.imaging.xmp_packets import MAX_XMP_BYTES

PERSON, PLACE = "a person", "a place"

_RDF = "{http://www.w3.org/1999/02/22-rdf-syntax-ns#}"
_REGIONS = "{http://www.metadataworkinggroup.com/schemas/regions/}"
_PHOTOSHOP = "{http://ns.adobe.com/photoshop/1.0/}"
_SUBJECT = "{http://purl.org/dc/elements/1.1/}subject"
_PANTRY = "{http://ns.adobe.com/xap/1.0/mm/}Pantry"
"""Holds the metadata of other files, which were placed in this one."""
_PIPED = "{http://ns.adobe.com/lightroom/1.0/}hierarchicalSubject"
_SLASHED = (
    "{http://www.digikam.org/ns/1.0/}TagsList",
    "{http://ns.microsoft.com/photo/1.0/}LastKeywordXMP",
    "{http://ns.microsoft.com/photo/1.0}LastKeywordXMP",
)
_MARKING_FIELDS = {
    "{http://iptc.org/std/Iptc4xmpExt/2008-02-29/}PersonInImage": PERSON,
    "{http://ns.microsoft.com/photo/1.2/t/Region#}PersonDisplayName": PERSON,
    "{http://iptc.org/std/Iptc4xmpCore/1.0/xmlns/}Location": PLACE,
    **{_PHOTOSHOP + name: PLACE for name in ("City", "State", "Country")},
}
_MARKING_ROOTS = {
    **dict.fromkeys(("people", "persons", "who", "faces", "personen", "personnes", "personas", "persone"), PERSON),
    **dict.fromkeys(("places", "place", "locations", "location", "where", "orte", "lieux", "lugares", "luoghi"), PLACE),
}
_BOOKKEEPING_ROOTS = ("darktable", "_digikam_internal_tags_")
_IPTC_MOST_BYTES = 64


@dataclass
class Keywords:
    """All that the files of one photo say. Managers write the same keyword to several fields; it counts once."""

    _flat: list[str] = field(default_factory=list)
    _cut_short: list[str] = field(default_factory=list)
    _piped: list[str] = field(default_factory=list)
    _slashed: list[str] = field(default_factory=list)
    _marked: dict[str, str] = field(default_factory=dict)
    _garbled: UnknownEncoding | None = None
    _in_xmp: bool = False

    def add_metadata(self, metadata: Metadata, decoder: Decoder) -> None:
        """Raises StudioError if the XMP cannot be read, after taking the rest."""
        self._flat += metadata.windows_keywords.split(";")
        for keyword in metadata.iptc_keywords:
            try:
                text = decoder.decode(keyword, f"The IPTC keyword {keyword[:_IPTC_MOST_BYTES]!r}")
                (self._cut_short if len(keyword) == _IPTC_MOST_BYTES else self._flat).append(text)
            except UnknownEncoding as error:
                self._garbled = error
        self.add_xmp(metadata.xmp)

    def refusal(self) -> UnknownEncoding | None:
        """Why the tags are not all there. A manager that writes XMP repeats IPTC's keywords in it, as Unicode."""
        return None if self._in_xmp else self._garbled

    def add_xmp(self, packet: bytes) -> None:
        if not packet.strip(b"\0 \r\n"):
            return
        root = _parse(packet)
        for pantry in list(root.iter(_PANTRY)):
            pantry.clear()
        for element in root.iter():
            for name, values in _properties(element):
                self._in_xmp |= name not in _MARKING_FIELDS and any(map(str.strip, values))
                if name == _SUBJECT:
                    self._flat += values
                elif name == _PIPED:
                    self._piped += values
                elif name in _SLASHED:
                    self._slashed += values
                else:
                    self._marked.update(dict.fromkeys(map(tag_key, values), _MARKING_FIELDS[name]))
            if face := _face_name(element):
                self._marked[tag_key(face)] = PERSON

    def tags(self) -> dict[str, str]:
        """Each tag, with PERSON or PLACE if the keywords mark it as one, and else ""."""
        hierarchies = self._hierarchies()
        ancestors = {tuple(map(tag_key, path[:depth])) for path in hierarchies for depth in range(1, len(path))}
        # A flat list repeats the ancestors, and the bookkeeping too.
        spoken_for = {tag_key(part) for path in hierarchies for part in (*path, "/".join(path), "|".join(path))}
        inner = {path[-1] for path in ancestors}
        found: dict[str, tuple[str, str]] = {}
        for path in hierarchies:
            keys = tuple(map(tag_key, path))
            if keys not in ancestors and keys[0] not in _BOOKKEEPING_ROOTS and (len(keys) > 1 or keys[0] not in inner):
                found.setdefault(keys[-1], (path[-1], _MARKING_ROOTS.get(keys[0], "") if len(keys) > 1 else ""))
        whole = [*self._flat, *(path[-1] for path in hierarchies)]
        cut_short = (start for start in self._cut_short if not any(word.startswith(start) for word in whole))
        for keyword in (*self._flat, *cut_short):
            if (key := tag_key(keyword)) and key not in spoken_for and "|" not in key:
                found.setdefault(key, (tidy_tag(keyword), ""))
        return {name: mark or self._marked.get(key, "") for key, (name, mark) in found.items()}

    def _hierarchies(self) -> list[tuple[str, ...]]:
        piped = [*self._piped, *(keyword for keyword in self._flat if "|" in keyword)]
        # Where both forms are written, the piped one tells a slash in a name from one between levels.
        known = {keyword.replace("|", "/") for keyword in piped}
        paths = [keyword.split("|") for keyword in piped]
        paths += [keyword.split("/") for keyword in self._slashed if keyword not in known]
        return list(filter(None, (tuple(filter(None, map(tidy_tag, path[-64:]))) for path in paths)))


def _parse(packet: bytes) -> Element:
    if len(packet) > MAX_XMP_BYTES:
        raise StudioError(f"its XMP is over the limit of {MAX_XMP_BYTES // 2**20} MB")
    if b"\0" not in packet[:4]:  # Writers pad a packet with zeros, which in UTF-16 are part of the text.
        packet = packet.strip(b"\0 \r\n\t")
    try:
        return ElementTree.fromstring(packet)
    except DefusedXmlException as error:
        raise StudioError("its XMP declares entities, which are never expanded") from error
    except (ElementTree.ParseError, ValueError, LookupError) as error:
        raise StudioError(f"its XMP is damaged ({error})") from error


def _properties(element: Element) -> Iterable[tuple[str, list[str]]]:
    """RDF writes a property as an attribute, as an element with text, or as an element with a list."""
    wanted = (_SUBJECT, _PIPED, *_SLASHED, *_MARKING_FIELDS)
    yield from ((name, [value]) for name, value in element.attrib.items() if name in wanted)
    if element.tag in wanted:
        yield element.tag, [item.text or "" for item in (element, *element.findall(f"*/{_RDF}li"))]


def _face_name(element: Element) -> str | None:
    kind, name = (element.get(_REGIONS + field) or element.findtext(_REGIONS + field) for field in ("Type", "Name"))
    return name if kind == "Face" else None
