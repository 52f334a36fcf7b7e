// The frame around the tabs: filters, the state, and the panel.

/** A tab is a function from the context that `draw` gives it to an element. */
const TABS = { Text: textTab, Table: tableTab, Graph: graphTab, Timeline: timelineTab };

/** Shows `data`, as `view::Page` writes it, in place of whatever `root` holds. */
function render(root, data) {
  const model = link(data);
  const tab = model.triples.length && model.triples.every(isTemporal) ? "Timeline" : "Text";
  const state = { tab, query: "", minScore: 0, marks: "All triples" };
  const names = Object.keys(TABS).filter((tab) => tab !== "Timeline" || model.triples.some(isTemporal));

  const tabs = names.map((tab, index) => {
    function onkeydown({ key }) {
      const next = tabs.at((index + ({ ArrowLeft: -1, ArrowRight: 1 }[key] ?? 0)) % tabs.length);
      if (next === tabs[index]) return;
      next.focus();
      next.click();
    }
    return html("button", { role: "tab", onclick: () => update({ tab }), onkeydown }, tab);
  });
  const filter = (name, parse) => (event) => filterSoon({ [name]: parse(event.target.value) });
  const search = html("input", {
    type: "search",
    "aria-label": "Search",
    placeholder: "Search triples",
    title: 'Words or "a phrase", with subject:, relation:, object:, text: or doc: before one to look only there',
    oninput: filter("query", String),
  });
  // Scores are probabilities, except those of paths alone.
  const [min, max] = model.triples.reduce(
    ([min, max], { score }) => [Math.min(min, Math.floor(score)), Math.max(max, score)],
    [0, 1],
  );
  state.minScore = min;
  const slider = html("input", {
    type: "range",
    min,
    max,
    step: 0.01,
    value: min,
    "aria-label": "Least score",
    oninput: filter("minScore", Number),
  });
  const options = Object.keys(MARK_FILTERS).map((name) => html("option", null, name));
  const marks = html("select", { "aria-label": "Marks", onchange: filter("marks", String) }, options);
  const [least, status] = [html("span", { class: "least" }), html("p", { role: "status" })];
  const [main, panel] = [html("section", { role: "tabpanel" }), html("aside", { "aria-label": "Evidence" })];

  // Input that arrives while a large page is being drawn is folded into one more drawing.
  let pending;
  function filterSoon(change) {
    Object.assign(state, change);
    cancelAnimationFrame(pending);
    pending = requestAnimationFrame(() => update({}));
  }

  function update(change, target) {
    Object.assign(state, change);
    const focused = main.contains(document.activeElement) && document.activeElement.id;
    draw(target);
    if (focused) (document.getElementById(focused) ?? main.querySelector("[tabindex='0']"))?.focus();
  }

  function draw(target) {
    const triples = filterTriples(model, state);
    const isSearch = state.query.trim() !== "" || state.marks !== "All triples";
    const frame = { width: main.clientWidth - 16, height: Math.max(main.clientHeight - 96, 200) };
    const context = { model, state, triples, isSearch, target, frame, update, select };
    const nothing = model.triples.length
      ? "No triple matches. Change the search, or lower the score."
      : "There are no triples.";
    fill(main, triples.length ? TABS[state.tab](context) : notice(nothing));
    main.setAttribute("aria-label", state.tab);
    for (const [index, tab] of tabs.entries()) {
      tab.setAttribute("aria-selected", names[index] === state.tab);
      tab.tabIndex = names[index] === state.tab ? 0 : -1;
    }
    least.textContent = state.minScore.toFixed(2);
    const share = triples.length < model.triples.length ? `${number(triples.length)} of ` : "";
    status.textContent = `${share}${counted(model.triples.length, "triple")}, ${counted(model.documents.length, "document")}`;
  }

  function select(selection) {
    panel.classList.toggle("open", Boolean(selection));
    fill(
      panel,
      selection
        ? evidencePanel(selection, { close, showInText })
        : notice("Choose a sentence, a row or an edge to see its evidence."),
    );
    main.querySelector("[aria-current]")?.scrollIntoView({ block: "nearest", inline: "nearest" });
  }

  function close() {
    const chosen = main.querySelector("[aria-current]");
    markCurrent(null);
    select(null);
    chosen?.focus();
  }

  function showInText(triple) {
    [search.value, marks.value] = ["", "All triples"];
    slider.value = Math.min(state.minScore, Math.floor(triple.score * 100) / 100);
    update({ tab: "Text", query: search.value, marks: marks.value, minScore: Number(slider.value) }, triple);
    const sentence = main.querySelector("[aria-current]");
    sentence.scrollIntoView({ block: "center" });
    sentence.focus();
  }

  root.ownerDocument.onkeydown = (event) => {
    if (event.target.matches("form *, [type=search]")) return;
    if (event.key === "Escape") close();
    if (event.key === "/") {
      event.preventDefault();
      search.focus();
    }
  };

  fill(
    root,
    html(
      "header",
      null,
      html("div", { class: "title" }, html("h1", null, data.title), status),
      html("div", { role: "tablist" }, tabs),
      html("div", { class: "filters", role: "search" }, search, html("label", null, "Score ≥", least, slider), marks),
    ),
    html("main", null, main, panel),
  );
  select(null);
  draw();
}
