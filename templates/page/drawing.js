// Edges and their nodes as SVG.

/** In pixels. The fonts are those of `.node` and `.edge` in the style sheet. */
const NODE = { font: "500 13px system-ui, sans-serif", width: 150, line: 16, padding: 10 };
const EDGE = { font: "12px system-ui, sans-serif", width: 170 };
const ruler = document.createElement("canvas").getContext("2d");

/** Up to `most` lines that fit a width, with an ellipsis if more is left. A tooltip and the panel have it all. */
function wrap(text, { font, width }, most) {
  ruler.font = font;
  const fits = (line) => ruler.measureText(line).width <= width;
  const lines = [];
  for (const word of text.trim().split(/\s+/)) {
    if (lines.length === most || (lines.length && fits(`${lines.at(-1)} ${word}`)))
      lines.push(`${lines.pop()} ${word}`);
    else lines.push(word);
  }
  const shorten = (points) => (fits(`${points.join("")}…`) ? `${points.join("")}…` : shorten(points.slice(0, -1)));
  const shown = lines.map((line) => (fits(line) ? line : shorten(Array.from(line).slice(0, 60))));
  return { lines: shown, width: Math.max(...shown.map((line) => ruler.measureText(line).width)) };
}

function drawGraph(edges, { centre, frame, chooseEdge, chooseNode }) {
  const boxes = new Map();
  for (const node of edges.flatMap(({ subject, object }) => [subject, object])) {
    if (boxes.has(node)) continue;
    const { lines, width } = wrap(node.name, NODE, 2);
    const type = node.types?.length
      ? wrap(node.types.join(", "), { ...NODE, font: EDGE.font }, 1)
      : { lines: [], width: 0 };
    const height = (lines.length + type.lines.length) * NODE.line + NODE.padding;
    boxes.set(node, {
      node,
      lines,
      type: type.lines[0],
      width: Math.max(width, type.width) + 2 * NODE.padding,
      height,
    });
  }
  const links = edges.map((edge) => {
    const { lines, width } = wrap(classes(edge.contradicted && "≠", edge.negated && "✕", edge.relation), EDGE, 1);
    return { edge, label: lines[0], from: boxes.get(edge.subject), to: boxes.get(edge.object), width: width + 32 };
  });
  const { width, height } = layOut([...boxes.values()], links, frame);

  const picture = svg(
    "svg",
    { viewBox: `0 0 ${width} ${height}`, role: "group", "aria-label": "Graph" },
    links.sort((a, b) => a.near.y + a.y - b.near.y - b.y).map((link) => edgeView(link, chooseEdge)),
    [...boxes.values()].sort((a, b) => a.y - b.y).map((box) => nodeView(box, box.node === centre, chooseNode)),
  );
  const drawing = html("div", { class: "drawing", onpointermove: pan }, picture);
  let scale = clamp(frame.width / width, LEAST_FIT, 1);
  drawing.zoom = (factor) => {
    scale = clamp(scale * factor, 0.2, 3);
    picture.setAttribute("width", width * scale);
  };
  drawing.zoom(1);
  return rove(drawing);
}

/** Touch scrolls by itself. */
function pan({ currentTarget, buttons, pointerType, movementX, movementY }) {
  if (buttons === 1 && pointerType === "mouse") currentTarget.scrollBy(-movementX, -movementY);
}

function nodeView({ node, lines, type, x, y, width, height }, isCentre, choose) {
  const top = y - height / 2;
  const line = (text, index) =>
    svg(
      "text",
      { x, y: top + NODE.padding / 2 + (index + 0.5) * NODE.line, class: index === lines.length && "types" },
      text,
    );
  const attributes = { id: `node-${node.index}`, class: classes("node", node.kind, isCentre && "centre") };
  return svg(
    "g",
    { ...attributes, role: "button", ...choice(() => choose(node)) },
    svg("title", null, node.name),
    svg("rect", { x: x - width / 2, y: top, width, height, rx: node.kind === "value" ? 3 : 12 }),
    (type ? [...lines, type] : lines).map(line),
  );
}

function edgeView({ edge, label, from, near, far, side, ...lane }, choose) {
  const [start, end, y] = [near.x + lane.start, near.x + lane.end, near.y + lane.y];
  const exit = near.x + (side * near.width) / 2;
  const facing = Math.sign(end - far.x);
  const entry = far.x + (facing * far.width) / 2;
  const pull = facing === side ? FORK : Math.min(Math.abs(entry - end) / 2, 2 * FORK);
  const fork = `M${exit},${near.y} C${(exit + start) / 2},${near.y} ${(exit + start) / 2},${y} ${start},${y}`;
  const d = `${fork} H${end} C${end + side * pull},${y} ${entry + facing * pull},${far.y} ${entry},${far.y}`;
  // The arrowhead is on the lane, since lanes meet at a box.
  const [tip, back] = from === near ? [end, end - side * 9] : [start, start + side * 9];

  const marks = [edge.negated && "negated", edge.modality, edge.contradicted && "contradicted"].filter(Boolean);
  const name = `${edge.subject.name}; ${edge.relation}; ${edge.object.name}${marks.length ? ` (${marks.join(", ")})` : ""}`;
  const kind = classes(
    "edge",
    edge.negated && "negated",
    edge.modality && "unasserted",
    edge.contradicted && "contradicted",
  );
  const view = svg(
    "g",
    { class: kind, role: "button", ...choice(() => choose(edge)) },
    svg("title", null, name),
    svg("path", { class: "target", d }),
    svg("path", { class: "line", d }),
    svg("polygon", { points: `${tip},${y} ${back},${y - 4} ${back},${y + 4}` }),
    svg("text", { x: (start + end) / 2, y: y - 9 }, label),
  );
  return styled(view, { weight: Math.min(1.25 + Math.log2(edge.triples.length) / 2, 3.5) });
}
