// How a triple looks wherever it stands: its parts, its marks, its score, and its words within a sentence.

const SLOTS = ["subject", "relation", "object"];

/** Cuts `text` by offsets in code points. JavaScript's own count UTF-16 units. */
function slicer(text) {
  if (!/[\u{10000}-\u{10ffff}]/u.test(text)) return (start, end) => text.slice(start, end);
  const points = Array.from(text);
  return (start, end) => points.slice(start, end).join("");
}

/** The pieces of a triple that are in its sentence, with offsets from the sentence's start. */
function spansOf(triple, roles = SLOTS) {
  const { start, end } = triple.sentence;
  return roles.flatMap((role) => {
    const part = triple[role];
    const pieces = part?.spans ?? (part?.start === undefined ? [] : [[part.start, part.end]]);
    const inside = pieces.filter(([from, to]) => start <= from && from < to && to <= end);
    return inside.map(([from, to]) => ({ from: from - start, to: to - start, role, triple }));
  });
}

/** What is known of a mention besides its words. The object of `ner` and `typing` is its subject's type. */
function notesOf({ triple, role }) {
  const { entity, type } = triple[role];
  const isTyped = role === "subject" && ["ner", "typing"].includes(triple.task);
  return [entity && `= ${entity}`, type, isTyped && triple.object.text].filter(Boolean);
}

/** A sentence with the spans marked. Where they overlap, the shortest shows. */
function highlight(sentence, spans) {
  const slice = slicer(sentence.text);
  const byLength = spans.toSorted((a, b) => a.to - a.from - (b.to - b.from));
  const cuts = [...new Set([0, ...spans.flatMap(({ from, to }) => [from, to])])].sort((a, b) => a - b);
  return cuts.map((start, index) => {
    const end = cuts[index + 1];
    const span = byLength.find(({ from, to }) => from <= start && end <= to);
    const [, before, words, after] = slice(start, end).match(/^(\s*)(.*\S|)(\s*)$/s);
    if (!span || !words) return slice(start, end);
    const ending = spans.filter(({ to, role, triple }) => to === end && sentence.start + to === triple[role].end);
    const note = [...new Set(ending.flatMap(notesOf))].join(", ");
    const { negated, modality } = span.role === "relation" ? span.triple : {};
    const attributes = {
      class: classes(span.role, negated && "negated", modality && "unasserted"),
      title: classes(negated && "negated", modality, span.role),
      "data-note": note || null,
    };
    return [before, html("mark", attributes, words), after];
  });
}

function partView({ text, entity, type, value }) {
  return [
    html("bdi", null, text),
    entity && [" ", html("bdi", { class: "entity" }, `= ${entity}`)],
    [type, value].map((tag) => tag && [" ", html("bdi", { class: "tag" }, tag)]),
  ];
}

function marksView({ negated, modality, source, condition, estimated, decoding }) {
  const detail = (name, part) => part && html("span", { class: "detail" }, `${name}: `, partView(part));
  const cited = (verb) => (other) =>
    html("bdi", { class: "detail", title: other.constraint }, `${verb} (${SLOTS.map((slot) => other[slot]).join("; ")})`);
  const marks = [
    negated && html("span", { class: "tag negated" }, "negated"),
    modality && html("span", { class: "tag unasserted" }, modality),
    detail("source", source),
    detail("condition", condition),
    estimated && html("span", { class: "tag estimated" }, "estimated"),
    decoding?.follows_from?.map(cited("follows from")),
    decoding?.overrules?.map(cited("overrules")),
  ];
  return marks.some(Boolean) && html("div", { class: "marks" }, marks);
}

const scoreView = (score) => styled(html("span", { class: "score" }, score.toFixed(2)), { score });

const placeView = ({ document: { id }, page }, name = id) =>
  html("span", { class: "place", title: id }, html("bdi", null, name), page !== undefined && `, page\u00a0${page}`);
