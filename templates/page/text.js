// The tab "Text": documents with their triples highlighted. A sentence leads to its triples.

const SENTENCES_A_PAGE = 100;

function textTab({ model, triples, state, isSearch, target, select }) {
  const bySentence = groupBy(triples, (triple) => triple.sentence);
  // The slider only takes highlights away, so that the text stays whole and in place.
  const sentences = isSearch ? model.sentences.filter((sentence) => bySentence.has(sentence)) : model.sentences;
  if (target) state.reading = { page: Math.floor(sentences.indexOf(target.sentence) / SENTENCES_A_PAGE), top: 0 };
  const bookmark = isSearch ? undefined : (state.reading ??= { page: 0, top: 0 });

  function sentenceView(sentence) {
    const own = bySentence.get(sentence);
    if (!own) return html("span", { class: "sentence" }, sentence.text);
    const attributes = { class: "sentence", role: "button", "aria-current": sentence === target?.sentence };
    const choose = choice(() => select({ title: `Sentence ${sentence.index + 1}`, triples: own }));
    return html(
      "span",
      { ...attributes, ...choose },
      highlight(
        sentence,
        own.flatMap((triple) => spansOf(triple)),
      ),
    );
  }

  function documentView([document, shown]) {
    const slice = !isSearch && document.text !== undefined && (document.slice ??= slicer(document.text));
    const between = (text) => html("span", { class: "between" }, text.replace(/\r\n?/g, "\n"));
    const flow = shown.map((sentence, index) => {
      const before = shown[index - 1];
      const isNewPage = sentence.page !== undefined && sentence.page !== before?.page;
      const gap = slice ? slice(sentence.previous?.end ?? 0, sentence.start) : guessGap(before, sentence);
      return [
        between(isNewPage ? gap.trimEnd() : index ? gap : gap.trimStart()),
        isNewPage && html("span", { class: "page" }, `Page ${sentence.page}`),
        sentenceView(sentence),
        slice && sentence === document.last && between(slice(sentence.end).trimEnd()),
      ];
    });
    return html("article", null, html("h2", null, html("bdi", null, document.id)), html("p", { class: "prose" }, flow));
  }

  return paged(sentences, { size: SENTENCES_A_PAGE, noun: "sentence", bookmark }, (page) => {
    const documents = [...groupBy(page, (sentence) => sentence.document)];
    return rove(html("div", { class: "documents" }, textLegend(), documents.map(documentView)));
  });
}

/** What stands for the text between two sentences, where the document's text is not given. */
function guessGap(before, sentence) {
  if (!before) return "";
  if (sentence.index > before.index + 1) return " […] ";
  return sentence.start - before.end === 1 ? " " : "\n\n";
}

function textLegend() {
  const kinds = [
    ...SLOTS.map((slot) => [slot, slot]),
    ["relation negated", "negated"],
    ["relation unasserted", "not asserted"],
  ];
  return html(
    "p",
    { class: "legend" },
    kinds.map(([kind, name]) => html("span", { class: `key ${kind}` }, name)),
  );
}
