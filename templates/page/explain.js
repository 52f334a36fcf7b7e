// What `--explain` records: the beam's path, the attention map, the hypothesis asked and the terms of the score.

const signed = (value) => `${value < 0 ? "−" : "+"}${Math.abs(value).toFixed(2)}`;

function explainView(triple) {
  const { path, path_score, asked, log_odds } = triple.explain;
  const section = (title, body) => html("section", null, html("h3", null, title), body);
  return [
    asked && section("Asked", html("p", { class: "asked" }, asked)),
    path && section(["Beam path", path_score !== undefined && `, score ${signed(path_score)}`], pathView(path)),
    triple.sentence.attention && section("Attention", attentionView(triple)),
    log_odds && section("Log-odds of the score", termsView(Object.entries(log_odds))),
  ];
}

function pathView(path) {
  const row = ({ step, from, to, arc, arc_probability, attention, score }) => {
    const how = html("div", { class: "detail" }, step, arc && ` · ${arc} ${arc_probability?.toFixed(2) ?? ""}`);
    const words = [html("bdi", null, from), " → ", html("bdi", null, to)];
    return html(
      "tr",
      null,
      [[words, how], signed(attention), signed(score)].map((cell) => html("td", null, cell)),
    );
  };
  const head = html(
    "tr",
    null,
    ["step", "attention", "score"].map((name) => html("th", null, name)),
  );
  return html("table", { class: "path" }, head, path.map(row));
}

function termsView(terms) {
  const most = Math.max(...terms.map(([, term]) => Math.abs(term))) || 1;
  const row = ([name, term]) => {
    const bar = styled(html("span", { class: classes("term", term < 0 && "against") }), {
      share: Math.abs(term) / most,
    });
    return html(
      "tr",
      null,
      [name, bar, signed(term)].map((cell) => html("td", null, cell)),
    );
  };
  return html("table", { class: "terms" }, terms.sort((a, b) => b[1] - a[1]).map(row));
}

/** The slot that each of the sentence's words has in the triple. */
function rolesOf(words, triple) {
  const [spans, { text }] = [spansOf(triple), triple.sentence];
  let end = 0;
  return words.map((word) => {
    const start = text.indexOf(word, end);
    if (start < 0) return undefined;
    end = start + word.length;
    const offset = Array.from(text.slice(0, start)).length;
    return spans.find(({ from, to }) => from <= offset && offset < to)?.role;
  });
}

/** A pixel for each pair of words, stretched: a long sentence has too many pairs for an element each. */
function attentionView(triple) {
  const { words, weights } = triple.sentence.attention;
  const roles = rolesOf(words, triple);
  const canvas = html("canvas", { width: words.length, height: words.length });
  const context = canvas.getContext("2d");
  for (const [row, shares] of weights.entries()) {
    for (const [column, share] of shares.entries()) {
      context.fillStyle = `rgb(99 102 241 / ${share}%)`;
      context.fillRect(column, row, 1, 1);
    }
  }

  // A step names its words but not their places, so a repeated word is placed only if the triple has just one of it.
  function place(word) {
    const all = [...words.keys()].filter((index) => words[index] === word);
    const likely = all.length > 1 ? all.filter((index) => roles[index]) : all;
    return likely.length === 1 ? likely[0] : undefined;
  }
  const steps = (triple.explain.path ?? []).map(({ from, to }) => ({ row: place(from), column: place(to) }));
  const placed = steps.filter(({ row, column }) => row !== undefined && column !== undefined && row !== column);

  const hint = `A row's word attends to each column's.${placed.length ? " The path's steps are outlined." : ""}`;
  const [cursor, caption] = [
    html("i", { class: "cursor" }),
    html("p", { class: "detail", "aria-live": "polite" }, hint),
  ];
  let at = placed[0] ?? { row: 0, column: 0 };
  function point(row, column) {
    [row, column] = [row, column].map((index) => clamp(Math.floor(index), 0, words.length - 1));
    styled(cursor, (at = { row, column }));
    caption.textContent = `${words[row]} → ${words[column]}: ${weights[row]?.[column]}% of the row's highest`;
  }
  function onpointermove({ clientX, clientY }) {
    const { x, y, width, height } = canvas.getBoundingClientRect();
    point(((clientY - y) / height) * words.length, ((clientX - x) / width) * words.length);
  }
  function onkeydown(event) {
    const move = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] }[event.key];
    if (!move) return;
    event.preventDefault();
    point(at.row + move[0], at.column + move[1]);
    cursor.scrollIntoView({ block: "nearest", inline: "nearest" });
  }

  const labels = (kind) =>
    html(
      "div",
      { class: kind },
      words.map((word, index) => html("span", { class: roles[index] }, word)),
    );
  const attributes = {
    class: "cells",
    tabindex: 0,
    role: "application",
    "aria-label": "Attention map",
    onpointermove,
    onkeydown,
  };
  const cells = html(
    "div",
    attributes,
    canvas,
    placed.map((cell) => styled(html("i"), cell)),
    styled(cursor, at),
  );
  return [
    styled(html("div", { class: "attention" }, labels("columns"), labels("rows"), cells), { words: words.length }),
    caption,
  ];
}
