"""A result in a notebook. It has no script and only inline styles, so it shows in untrusted notebooks too."""

from html import escape
from itertools import groupby

from ._native import Triple
from ._types import Result, Span

# Translucent, so that they suit light and dark themes.
COLOURS = {"subject": "rgba(66,133,244,.3)", "relation": "rgba(251,188,5,.35)", "object": "rgba(52,168,83,.3)"}
MOST_TRIPLES = 100


def result_html(result: Result) -> str:
    rows = [_row(triple) for triple in result[:MOST_TRIPLES]]
    notes = [result.error, result.warning, None if result else "no triples"]
    if len(result) > MOST_TRIPLES:
        notes.append(f"{len(result) - MOST_TRIPLES} more triples are not shown")
    rows += [
        f'<tr><td colspan="5" style="text-align:left"><i>{escape(str(note))}</i></td></tr>' for note in notes if note
    ]
    # The classes keep MathJax from taking what lies between two prices for a formula.
    return f'<table class="tex2jax_ignore mathjax_ignore">{"".join(rows)}</table>'


def _row(triple: Triple) -> str:
    parts: dict[str, Span] = {role: getattr(triple, role) for role in COLOURS}
    marks = [triple.negated and "negated", triple.modality, triple.estimated and "estimated"]
    marks += [f"{name}: {span}" for name in ("source", "condition") if (span := getattr(triple, name))]
    sentence = triple.sentence
    roles = {at: role for role, span in parts.items() for piece in span.pieces for at in range(*piece)}
    runs = groupby(enumerate(sentence.text, sentence.start), lambda character: roles.get(character[0]))
    evidence = "".join(_marked("".join(character for _, character in run), role) for role, run in runs)
    cells = [
        f"{triple.score:.2f}<br><small>{escape('; '.join(mark for mark in marks if mark))}</small>",
        *(_marked(span.text, role) + _gloss(span) for role, span in parts.items()),
        evidence,
    ]
    return "<tr>" + "".join(f'<td style="text-align:left">{cell}</td>' for cell in cells) + "</tr>"


def _gloss(span: Span) -> str:
    known = ", ".join(filter(None, [span.entity, span.type, span.value]))
    return known and f"<br><small>{escape(known)}</small>"


def _marked(text: str, role: str | None) -> str:
    if role is None:
        return escape(text)
    return f'<mark title="{role}" style="background:{COLOURS[role]};color:inherit">{escape(text)}</mark>'
