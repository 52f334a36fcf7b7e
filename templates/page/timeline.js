// The tab "Timeline": a row for each event, in an order that agrees with the triples and the dates.

const EVENTS_A_PAGE = 60;
const ROW_HEIGHT = 54;
const LANE_WIDTH = 96;
/** The characters shown on either side of an event's word. */
const SNIPPET = 34;
const DATINGS = ["date", "since", "until", "before", "after"];
const isTemporal = (triple) => triple.task === "temporal";

/** One document's events, in the text's order. An event that the text only implies has no offsets. */
function eventsOf(document, triples, sentences) {
  const events = new Map();
  function eventOf(part) {
    const key = part.start ?? part.text;
    if (!events.has(key)) events.set(key, { document, part, triples: [], times: [], earlier: [], links: [] });
    return events.get(key);
  }
  for (const triple of triples) {
    const [subject, name] = [eventOf(triple.subject), triple.relation.text];
    subject.triples.push(triple);
    // Only a date or a time has a type.
    if (triple.object.type) {
      subject.times.push(triple);
      continue;
    }
    const object = eventOf(triple.object);
    object.triples.push(triple);
    if (name === "before" || name === "causes") object.earlier.push(subject);
    if (["after", "subevent of", "equal"].includes(name)) subject.earlier.push(object);
    if (["causes", "subevent of", "equal"].includes(name)) subject.links.push({ name, object });
  }
  const inOrder = [...events.values()].sort((a, b) => (a.part.start ?? -1) - (b.part.start ?? -1));
  let at = 0;
  for (const event of inOrder) {
    while (at + 1 < sentences.length && sentences[at + 1].start <= event.part.start) at += 1;
    const { start, end } = sentences[at];
    if (start <= event.part.start && event.part.end <= end) event.sentence = sentences[at];
    const starts = event.times.filter(({ relation, negated }) => !negated && ["date", "since"].includes(relation.text));
    event.date = starts.find(({ object }) => object.value)?.object.value;
  }
  return inOrder;
}

/** A week, as the month that it lies about in, so that dates sort as text. */
function sortable(date) {
  const [, year, week] = date.match(/^(\d{4})-W(\d\d)$/) ?? [];
  return week ? new Date(Date.UTC(year, 0, 7 * week - 3)).toISOString().slice(0, 10) : date;
}

/** The text's order, except that each event waits for those that precede it, and for those of earlier dates. */
function schedule(events) {
  const dated = events.filter(({ date }) => date).map((event) => [sortable(event.date), event]);
  dated.sort(([a], [b]) => (a < b ? -1 : Number(a > b)));
  // The events of one date wait together, behind a gate, so that the triples can order them.
  const gates = new Map();
  let gate = { earlier: [] };
  for (const own of groupBy(dated, ([date]) => date).values()) {
    for (const [, event] of own) gates.set(event, gate);
    gate = { earlier: own.map(([, event]) => event) };
  }
  const [seen, order] = [new Set(), []];
  const waiting = events.toReversed().map((event) => [event, false]);
  while (waiting.length) {
    const [event, isReady] = waiting.pop();
    if (isReady && event.part) order.push(event);
    if (seen.has(event)) continue;
    seen.add(event);
    waiting.push([event, true]);
    for (const other of event.earlier.toReversed()) waiting.push([other, false]);
    if (gates.has(event)) waiting.push([gates.get(event), false]);
  }
  return order;
}

function snippetView({ part, sentence }) {
  if (!sentence) return html("mark", { class: "subject" }, part.text);
  const [slice, from, to] = [slicer(sentence.text), part.start - sentence.start, part.end - sentence.start];
  const before = from > SNIPPET ? slice(from - SNIPPET, from).replace(/^\S*/, "…") : slice(0, from);
  const isCut = sentence.end - part.end > SNIPPET;
  const after = isCut ? slice(to, to + SNIPPET).replace(/\s\S*$/, " …") : slice(to);
  return html("bdi", null, before, html("mark", { class: "subject" }, part.text), after);
}

function eventTags({ times, links, date }) {
  const tag = (kind, text, title) => html("bdi", { class: classes("tag", kind), title }, text);
  const timeTag = ({ relation, object, estimated, negated }) => {
    if (estimated) return tag("estimated", `≈ ${object.text}`, `${relation.text}, estimated by the model`);
    const isDating = DATINGS.includes(relation.text) && relation.text !== "date";
    return tag(negated ? "negated" : "stated", classes(negated && "not", isDating && relation.text, object.text));
  };
  const stated = times.filter(({ estimated, object }) => !estimated && (!date || object.value !== date));
  return [
    links.map(({ name, object }) => tag("linked", `${name} ${object.part.text}`)),
    [...stated, ...times.filter(({ estimated }) => estimated)].map(timeTag),
  ];
}

/** A dot for each event. Neighbours in a known order have a line between them, and other links are arcs. */
function laneView(events) {
  const rows = new Map(events.map((event, row) => [event, row]));
  const [x, y] = [LANE_WIDTH - 20, (event) => (rows.get(event) + 0.5) * ROW_HEIGHT];
  function arc(from, to, kind) {
    if (!rows.has(to)) return null;
    const span = Math.abs(rows.get(from) - rows.get(to)) - (kind === "precedes" ? 1 : 0);
    const bulge = x - Math.min(30 * Math.sqrt(span), x);
    return svg("path", { class: kind, d: `M${x} ${y(from)}C${bulge} ${y(from)} ${bulge} ${y(to)} ${x} ${y(to)}` });
  }
  const isLinked = (from, to) => from.links.some(({ name, object }) => object === to && name !== "causes");
  const arcs = events.map((event) => [
    event.earlier.map((other) => !isLinked(event, other) && arc(event, other, "precedes")),
    event.links.map(({ name, object }) => arc(event, object, name === "causes" ? name : "beside")),
  ]);
  const dot = (event) => svg("circle", { class: event.date && "dated", cx: x, cy: y(event), r: 5 });
  const size = { width: LANE_WIDTH, height: events.length * ROW_HEIGHT };
  return svg("svg", { class: "lane", ...size, "aria-hidden": "true" }, arcs, events.map(dot));
}

function timelineTab({ model, triples, select }) {
  const sentences = groupBy(model.sentences, (sentence) => sentence.document);
  const documents = groupBy(triples.filter(isTemporal), (triple) => triple.sentence.document);
  const all = [...documents].flatMap(([document, own]) => schedule(eventsOf(document, own, sentences.get(document))));
  if (!all.length) return notice("No triple about time matches.");

  const row = (event) =>
    html(
      "li",
      { role: "button", ...choice(() => select({ title: event.part.text, triples: event.triples })) },
      html("time", null, event.date),
      html("div", null, html("p", null, snippetView(event)), html("div", { class: "marks" }, eventTags(event))),
    );
  const documentView = ([document, events]) =>
    html(
      "article",
      null,
      html("h2", null, html("bdi", null, document.id)),
      styled(html("div", { class: "events" }, laneView(events), html("ol", null, events.map(row))), {
        row: `${ROW_HEIGHT}px`,
        lane: `${LANE_WIDTH}px`,
      }),
    );
  const key = (kind, name) => html("span", { class: `stroke ${kind}` }, name);
  const legend = () =>
    html(
      "p",
      { class: "legend" },
      [key("precedes", "before"), key("causes", "causes"), key("beside", "equal, or part of")],
      html("span", { class: "tag estimated" }, "≈ estimated by the model"),
    );
  return paged(all, { size: EVENTS_A_PAGE, noun: "event" }, (page) =>
    rove(html("div", { class: "timeline" }, legend(), [...groupBy(page, (event) => event.document)].map(documentView))),
  );
}
