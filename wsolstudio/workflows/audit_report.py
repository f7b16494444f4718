"""The audit as one page of HTML that needs no other file, and holds no picture and no path."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Container, Mapping, Sequence
from html import escape
from itertools import pairwise
from pathlib import Path

from wsolstudio.core.audit import Audit, Check
from wsolstudio.core.errors import StudioError
from wsolstudio.core.metrics import MATCH_IOU
from wsolstudio.core.whole_file import whole_file
from wsolstudio.core.wording import counted

_MOST_TAGS = 11
_SCORE_EDGES = (0.0, 0.2, 0.4, 0.6, 0.8, 1.0)
_GENERATOR = '<meta name="generator" content="wsolstudio">'
_STYLE = """
body { font: 15px/1.45 system-ui, sans-serif; color: #1d2430; background: #fff; max-width: 720px; margin: 32px auto;
  padding: 0 16px }
h1 { font-size: 24px; margin: 0 0 8px } h2 { font-size: 16px; margin: 24px 0 4px } p { margin: 6px 0 }
.note { color: #566070; font-size: 13px }
svg { width: 100%; fill: currentColor; display: block; break-inside: avoid }
"""
# Blue and orange stay apart for colour-blind readers.
_CORRECT, _WRONG, _BAND, _RULE = "#0072b2", "#e69f00", "#a9d0e8", "#d5dae1"


def write_report(audit: Audit, path: Path, shared_tags: Container[str] | None = None) -> None:
    """Replaces an earlier report, and no other file. With `shared_tags`, it names no other tag."""
    page = _page(audit, shared_tags).encode(errors="replace")
    try:
        if path.exists():
            with path.open("rb") as file:
                if (start := file.read(200)) and _GENERATOR.encode() not in start:
                    raise StudioError(f"{path} exists, and is not a report. Choose another name.")
        with whole_file(path) as partial:
            partial.write_bytes(page)
    except OSError as error:
        raise StudioError(f"Cannot write {path}: {error.strerror}.") from error


def _page(audit: Audit, shared_tags: Container[str] | None) -> str:
    if audit.share is None:
        raise StudioError(f"{audit.summary()} Accept, reject or edit them first.")
    by_tag = sorted(_grouped(audit, lambda check: check.suggested.tag).items(), key=lambda row: (-len(row[1]), row[0]))
    rows = [(tag, checks) for tag, checks in by_tag if shared_tags is None or tag in shared_tags][:_MOST_TAGS]
    if rest := [checks for tag, checks in by_tag if tag not in dict(rows)]:
        rows.append((counted(len(rest), "other tag"), [check for checks in rest for check in checks]))
    heading = (
        "The audit is not finished" if audit.pending else f"About {audit.share:.0%} of the suggestions are correct"
    )
    bands = [f"{low:.1f} to {high:.1f}" for low, high in pairwise(_SCORE_EDGES)]
    by_score = _grouped(audit, lambda check: bands[bisect_right(_SCORE_EDGES[1:-1], check.suggested.score)])
    return f"""<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
{_GENERATOR}
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Audit of suggested boxes</title>
<style>{_STYLE}</style>
</head>
<body>
<h1>{heading}</h1>
<p>{escape(audit.summary())}</p>
{_interval_plot(audit.share, *audit.interval)}
<h2>By score</h2>
{_bars([(band, by_score[band]) for band in reversed(bands) if band in by_score])}
<h2>By tag</h2>
{_bars(rows)}
<h2>How it was measured</h2>
<p class="note">A person was given {counted(len(audit.checks), "box", "boxes")}, drawn at random (seed {audit.seed})
from the {audit.population:,} that were suggested and not yet reviewed. A box is correct if it was accepted, or adjusted
so little that it kept its tag and an IoU of {MATCH_IOU} or more. The interval is exact for a sample without
replacement; it counts an unchecked box as wrong for its lower end and as correct for its upper end. The rows by score
and by tag hold few boxes each, so they are hints. Objects that got no box at all are not measured.</p>
</body>
</html>
"""


def _grouped(audit: Audit, name_of: Callable[[Check], str]) -> Mapping[str, list[Check]]:
    groups = defaultdict(list)
    for check in audit.checks:
        if check.correct is not None:
            groups[name_of(check)].append(check)
    return groups


def _interval_plot(share: float, low: float, high: float) -> str:
    def x(value: float) -> float:
        return round(24 + 672 * value, 1)

    shapes = [
        _rect(x(tick / 10), 8, 1, 40, _RULE) + _text(x(tick / 10), 64, f"{tick}0%".removeprefix("0"), "middle")
        for tick in range(11)
    ]
    shapes += [_rect(x(low), 18, x(high) - x(low), 20, _BAND), _rect(x(share) - 2, 12, 4, 32, _CORRECT)]
    return _svg(72, "The share of correct boxes, and its 95% interval", shapes)


def _bars(rows: Sequence[tuple[str, Sequence[Check]]]) -> str:
    """A bar for each row, as long as it has boxes."""
    left, unit = 170, 460 / max(len(checks) for _, checks in rows)
    shapes = [_rect(left, 4, 11, 11, _CORRECT), _text(left + 16, 14, "correct")]
    shapes += [_rect(left + 80, 4, 11, 11, _WRONG), _text(left + 96, 14, "wrong")]
    for number, (name, checks) in enumerate(rows, 1):
        top, correct = 22 * number + 2, sum(bool(check.correct) for check in checks)
        shapes += [
            _text(left - 10, top + 12, name if len(name) <= 18 else f"{name[:17]}…", "end"),
            _rect(left, top, unit * correct, 16, _CORRECT),
            _rect(left + unit * correct, top, unit * (len(checks) - correct), 16, _WRONG),
            _text(left + unit * len(checks) + 8, top + 12, f"{correct} of {len(checks)}"),
        ]
    return _svg(22 * len(rows) + 24, "Correct and wrong boxes", shapes)


def _svg(height: int, label: str, shapes: Sequence[str]) -> str:
    return "\n".join(
        [f'<svg viewBox="0 0 720 {height}" font-size="13" role="img" aria-label="{label}">', *shapes, "</svg>"]
    )


def _rect(x: float, y: float, width: float, height: float, colour: str) -> str:
    return f'<rect x="{x:.1f}" y="{y:.1f}" width="{width:.1f}" height="{height:.1f}" fill="{colour}"/>'


def _text(x: float, y: float, text: str, anchor: str = "start") -> str:
    return f'<text x="{x:.1f}" y="{y:.1f}" text-anchor="{anchor}">{escape(text)}</text>'
