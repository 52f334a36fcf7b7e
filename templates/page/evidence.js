// The side panel: the chosen triples, each with its sentence and its explanation.

const CARDS_A_PAGE = 20;

function evidencePanel({ title, node, edge, triples }, { close, showInText }) {
  function card(triple) {
    const { sentence, explain } = triple;
    const slot = (name) => triple[name].text && html("span", { class: `key ${name}` }, partView(triple[name]));
    return html(
      "li",
      { class: "card" },
      html("div", { class: "claim" }, html("div", { class: "slots" }, SLOTS.map(slot)), scoreView(triple.score)),
      marksView(triple),
      html("blockquote", null, highlight(sentence, spansOf(triple, [...SLOTS, "source", "condition"]))),
      html(
        "div",
        { class: "origin" },
        placeView(sentence),
        html("button", { class: "link", onclick: () => showInText(triple) }, "Show in text"),
      ),
      explain && explanation(triple, triples.length === 1),
    );
  }

  const heading = node?.name ?? (edge ? `${edge.subject.name} → ${edge.relation} → ${edge.object.name}` : title);
  const facts = [
    counted(triples.length, "triple"),
    edge && `combined score ${edge.score.toFixed(2)}`,
    node?.types?.join(", "),
    node?.value,
    node?.aliases?.length && `also ${node.aliases.join(", ")}`,
  ];
  const about = html(
    "div",
    null,
    html("h2", null, heading),
    (node || edge) && html("p", { class: "detail" }, facts.filter(Boolean).join(" · ")),
    edge?.contradicted && html("span", { class: "tag negated" }, "contradicted elsewhere"),
  );
  const cards = paged(triples, { size: CARDS_A_PAGE, noun: "triple" }, (page) => html("ol", null, page.map(card)));
  return [html("header", null, about, iconButton("×", "Close", close)), cards];
}

/** It is drawn when it is first opened. */
function explanation(triple, isOpen) {
  const details = html("details", { open: isOpen }, html("summary", null, "How it was found"));
  const draw = () => details.append(html("div", null, explainView(triple)));
  if (isOpen) draw();
  else details.addEventListener("toggle", draw, { once: true });
  return details;
}
