// The data with its indices turned into references, and the search over it. Nothing here touches the page.

function link(data) {
  const documents = data.documents.map((document) => ({ ...document }));
  const sentences = data.sentences.map((sentence) => ({ ...sentence, document: documents[sentence.doc] }));
  const triples = data.triples.map((triple) => ({ ...triple, sentence: sentences[triple.sentence] }));
  for (const { sentence, explain } of triples) sentence.attention ??= explain?.attention;
  sentences.sort((a, b) => a.doc - b.doc || a.start - b.start || a.end - b.end);
  for (const [position, sentence] of sentences.entries()) {
    if (sentences[position - 1]?.doc === sentence.doc) sentence.previous = sentences[position - 1];
    sentence.document.last = sentence;
  }
  const nodes = data.nodes.map((node, index) => ({ ...node, index, name: node.name || "(no object)" }));
  const inTextOrder = data.edges.toSorted((a, b) => a.triples[0] - b.triples[0]);
  const edges = inTextOrder.map((edge) => ({
    ...edge,
    subject: nodes[edge.subject],
    object: nodes[edge.object],
    triples: edge.triples.map((index) => triples[index]),
  }));
  return { documents: documents.filter(({ last }) => last), sentences, triples, edges };
}

const MARK_FILTERS = {
  "All triples": () => true,
  Asserted: (triple) => !triple.negated && !triple.modality,
  Negated: (triple) => triple.negated,
  Reported: (triple) => triple.modality === "reported",
  Conditional: (triple) => triple.modality === "conditional",
  Possible: (triple) => triple.modality === "possible",
  Questions: (triple) => triple.modality === "question",
};

const wordsOf = (part) => (part ? `${part.text} ${part.entity ?? ""} ${part.type ?? ""} ${part.value ?? ""}` : "");

/** What a search term is looked for in, by its prefix. */
const FIELDS = {
  any: (triple) =>
    [triple.subject, triple.relation, triple.object, triple.source, triple.condition].map(wordsOf).join(" "),
  subject: (triple) => wordsOf(triple.subject),
  relation: (triple) => triple.relation.text,
  object: (triple) => wordsOf(triple.object),
  text: (triple) => triple.sentence.text,
  doc: (triple) => triple.sentence.document.id,
};
const TERM = new RegExp(`(?:(${Object.keys(FIELDS).join("|")}):)?(?:"([^"]*)"?|(\\S*))`, "g");

/** Without case, accents, curly quotes or line breaks. */
function fold(text) {
  const plain = text.toLowerCase().replace(/\s+/g, " ");
  if (/^[ -~]*$/.test(plain)) return plain;
  return plain.normalize("NFKD").replace(/\p{M}/gu, "").replace(/[‘’]/g, "'").replace(/[“”]/g, '"');
}

function filterTriples(model, { query, minScore, marks }) {
  // Folding is most of a search, so each field is folded once, when it is first searched.
  model.folded ??= {};
  const terms = [...fold(query).matchAll(TERM)].flatMap(([, field = "any", phrase, word]) => {
    if (!(phrase ?? word)) return [];
    model.folded[field] ??= model.triples.map((triple) => fold(FIELDS[field](triple)));
    return { texts: model.folded[field], term: phrase ?? word };
  });
  const hasMarks = MARK_FILTERS[marks];
  return model.triples.filter(
    (triple, index) =>
      triple.score >= minScore && hasMarks(triple) && terms.every(({ texts, term }) => texts[index].includes(term)),
  );
}
