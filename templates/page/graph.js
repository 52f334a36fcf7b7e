// The tab "Graph": which edges to draw, and where choosing one leads.

const EDGES_A_PAGE = 40;
/** On the first page, the onward edges of a hub and of its neighbours, so that no hub or chain fills it. */
const ONWARD_EDGES = [8, 3, 0];

function graphTab({ model, triples, state: { centre }, frame, update, select }) {
  const kept = new Set(triples);
  const isKept = (triple) => kept.has(triple);
  const touches = (node) => (edge) => edge.subject === node || edge.object === node;
  const all = model.edges.filter((edge) => edge.triples.some(isKept));
  const edges = centre
    ? all.filter(touches(centre)).sort(byEvidence)
    : all.length > EDGES_A_PAGE
      ? hubsFirst(all)
      : all;

  const chooseEdge = (edge) => select({ title: "Edge", edge, triples: edge.triples.filter(isKept) });
  function chooseNode(node) {
    update({ centre: node });
    const own = all.filter(touches(node)).flatMap((edge) => edge.triples.filter(isKept));
    select({ title: "Node", node, triples: [...new Set(own)] });
  }

  const zoom = (factor) => () => tab.querySelector(".drawing")?.zoom(factor);
  const bar = html(
    "div",
    { class: "bar" },
    centre && html("button", { id: "whole-graph", onclick: () => update({ centre: null }) }, "‹ Whole graph"),
    html("span", { class: "hint" }, centre ? ["Around ", html("bdi", null, centre.name)] : "Choose an edge or a node."),
    html("span", { class: "tag unasserted" }, "not asserted"),
    html("span", { class: "tag negated" }, "✕ negated"),
    model.edges.some((edge) => edge.contradicted) && html("span", { class: "tag negated" }, "≠ contradicted"),
    iconButton("−", "Zoom out", zoom(0.8)),
    iconButton("+", "Zoom in", zoom(1.25)),
  );
  const draw = (page) => drawGraph(page, { centre, frame, chooseEdge, chooseNode });
  const body = edges.length
    ? paged(edges, { size: EDGES_A_PAGE, noun: "edge" }, draw)
    : notice("No edge comes from these triples.");
  const tab = html("div", { class: "graph" }, bar, body);
  return tab;
}

const byEvidence = (a, b) => b.triples.length - a.triples.length || b.score - a.score;

/** The edges of the best-connected node come first, and among them those with most evidence and onward edges. */
function hubsFirst(edges) {
  const size = edges.reduce((most, { subject, object }) => Math.max(most, subject.index, object.index), 0) + 1;
  const degrees = new Uint32Array(size);
  for (const { subject, object } of edges) {
    degrees[subject.index]++;
    degrees[object.index]++;
  }
  function weigh({ subject, object, triples }) {
    const [a, b] = [degrees[subject.index], degrees[object.index]];
    return Math.max(a, b) + 1 - 1 / (Math.min(a, b) * triples.length + 1);
  }
  const ranked = edges.map((edge) => ({ edge, weight: weigh(edge) })).sort((a, b) => b.weight - a.weight);
  const [first, rest, drawn] = [[], [], new Map()];
  function admit({ subject, object }) {
    const isFromObject = drawn.has(object) || (!drawn.has(subject) && degrees[object.index] > degrees[subject.index]);
    const [near, far] = isFromObject ? [object, subject] : [subject, object];
    const { depth, onward } = drawn.get(near) ?? { depth: 0, onward: 0 };
    if (near === far || drawn.has(far) || onward === ONWARD_EDGES[depth]) return false;
    drawn.set(near, { depth, onward: onward + 1 }).set(far, { depth: depth + 1, onward: 0 });
    return true;
  }
  for (const { edge } of ranked) (first.length < EDGES_A_PAGE && admit(edge) ? first : rest).push(edge);
  return first.concat(rest);
}
