// The tab "Table": a triple a row, sorted by any column.

const ROWS_A_PAGE = 50;

const nameOf = (part) => fold(part.entity ?? part.text);
const fileName = (path) => path.split(/[/\\]/).at(-1) || path;
const COLUMNS = {
  score: { key: (triple) => triple.score, cell: (triple) => scoreView(triple.score) },
  subject: { key: (triple) => nameOf(triple.subject), cell: (triple) => partView(triple.subject) },
  relation: {
    key: (triple) => nameOf(triple.relation),
    cell: (triple) => [partView(triple.relation), marksView(triple)],
  },
  object: { key: (triple) => nameOf(triple.object), cell: (triple) => partView(triple.object) },
  document: {
    key: (triple) => triple.sentence.doc,
    cell: ({ sentence }) => placeView(sentence, fileName(sentence.document.id)),
  },
};

/** All triples are sorted once, so that a search or the slider only filters. */
function sortTriples(model, column, isDescending) {
  const keyed = model.triples.map((triple) => ({ triple, key: COLUMNS[column].key(triple) }));
  const sign = isDescending ? -1 : 1;
  const triples = keyed.sort((a, b) => (a.key < b.key ? -sign : a.key > b.key ? sign : 0)).map(({ triple }) => triple);
  return { column, isDescending, triples };
}

function tableTab({ model, triples, state: { order }, update, select }) {
  const kept = order && new Set(triples);
  const rows = order ? order.triples.filter((triple) => kept.has(triple)) : triples;
  const columns = Object.keys(COLUMNS);

  function header(column) {
    const isSorted = order?.column === column;
    const isDescending = isSorted ? !order.isDescending : column === "score";
    const onclick = () => update({ order: sortTriples(model, column, isDescending) });
    const sort = isSorted && (order.isDescending ? "descending" : "ascending");
    return html(
      "th",
      { class: `${column}-cell`, "aria-sort": sort },
      html("button", { id: `sort-${column}`, onclick }, column),
    );
  }

  function row(triple) {
    const cells = columns.map((column) => html("td", { class: `${column}-cell` }, COLUMNS[column].cell(triple)));
    return html(
      "tr",
      choice(() => select({ title: "Triple", triples: [triple] })),
      cells,
    );
  }

  return paged(rows, { size: ROWS_A_PAGE, noun: "triple" }, (page) => {
    const head = html("thead", null, html("tr", null, columns.map(header)));
    return html("table", { class: "triples" }, head, rove(html("tbody", null, page.map(row))));
  });
}
