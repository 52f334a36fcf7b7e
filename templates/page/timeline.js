// The tab "Timeline": a row for each event, placed along the axis by the events and dates that come before it.

const EVENTS_A_PAGE = 60;
const ROW_HEIGHT = 54;
/** The characters shown on either side of an event's word. */
const SNIPPET = 34;
const DATINGS = ["date", "since", "until", "before", "after"];
const isTemporal = (triple) => triple.task === "temporal";

/** Whether its object is an event, and not a time. */
function relatesEvents({ relation, object }) {
  if (["before", "after"].includes(relation.text)) return object.type !== "date";
  return ["equal", "vague", "subevent of", "causes", "ends before", "ends after"].includes(relation.text);
}

/** One document's events, in the text's order. An event that the text only implies has no offsets. */
function eventsOf(document, triples, sentences) {
  const events = new Map();
  function eventOf(part) {
    const key = part.start ?? part.text;
    if (!events.has(key)) events.set(key, { document, part, triples: [], times: [], later: [], beside: [], links: [] });
    return events.get(key);
  }
  for (const triple of triples) {
    const [subject, name] = [eventOf(triple.subject), triple.relation.text];
    subject.triples.push(triple);
    if (!relatesEvents(triple)) {
      subject.times.push(triple);
      continue;
    }
    const object = eventOf(triple.object);
    object.triples.push(triple);
    if (name === "before" || name === "causes") subject.later.push(object);
    if (name === "after") object.later.push(subject);
    if (name === "equal") subject.beside.push(object);
    if (name === "equal" || name === "subevent of") object.beside.push(subject);
    if (name === "causes" || name === "subevent of") subject.links.push({ name, object });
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

/** Gives each event the first step at which all that precedes it is over, and returns the events by step. */
function schedule(events) {
  // Each date is a gate between the events of the date before it and its own.
  const dates = [...groupBy(events.filter(({ date }) => date), ({ date }) => sortable(date))];
  dates.sort(([a], [b]) => (a < b ? -1 : 1));
  const nodes = new Map(events.map((event) => [event, { next: [], waiting: 0, step: 0 }]));
  const link = (from, to, gap) => {
    nodes.get(from).next.push([to, gap]);
    nodes.get(to).waiting += 1;
  };
  for (const [index, [date, own]] of dates.entries()) {
    nodes.set(date, { next: [], waiting: 0, step: 0 });
    for (const event of own) link(date, event, 0);
    const [previous, earlier] = dates[index - 1] ?? [];
    if (previous) link(previous, date, 0);
    if (previous && !date.startsWith(previous)) for (const event of earlier) link(event, date, 1);
  }
  for (const event of events) for (const other of event.later) link(event, other, 1);
  // Where dates and orders go round in a circle, the earliest date goes first, and then the earliest in the text.
  const fallback = [...dates.flatMap(([date, own]) => [date, ...own]), ...events];
  const ready = [...nodes.keys()].filter((key) => !nodes.get(key).waiting);
  const done = new Set();
  for (let next = 0; done.size < nodes.size; ) {
    const key = ready.pop() ?? fallback[next++];
    if (done.has(key)) continue;
    done.add(key);
    const { step } = nodes.get(key);
    const open = (other) => !done.has(other);
    for (const [other, gap] of nodes.get(key).next.filter(([other]) => open(other))) {
      const node = nodes.get(other);
      node.step = Math.max(node.step, step + gap);
      if (!--node.waiting) ready.push(other);
    }
  }
  for (const event of events) event.step = nodes.get(event).step;
  // An event that nothing holds back moves up to its whole, or to what it happens with.
  for (const event of events) {
    for (const other of event.beside) {
      if (other.step < event.step && other.later.every(({ step }) => step > event.step)) other.step = event.step;
    }
  }
  return events.toSorted((a, b) => a.step - b.step);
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

/** The steps of some events, in percent of the axis, and a line from each to those that it precedes. */
function laneView(events) {
  const [first, last] = [events[0].step, events.at(-1).step];
  const x = ({ step }) => `${6 + (88 * (step - first)) / Math.max(last - first, 4)}%`;
  const rows = new Map(events.map((event, row) => [event, (row + 0.5) * ROW_HEIGHT]));
  const line = (from, to, kind) =>
    rows.has(to) && svg("line", { class: kind, x1: x(from), y1: rows.get(from), x2: x(to), y2: rows.get(to) });
  const lines = events.map((event) => [
    event.later.map((other) => line(event, other, "precedes")),
    event.beside.map((other) => line(event, other, "beside")),
    event.links.map(({ name, object }) => name === "causes" && line(event, object, "causes")),
  ]);
  const dot = (event) => svg("circle", { class: event.date && "dated", cx: x(event), cy: rows.get(event), r: 5 });
  return svg("svg", { class: "lane", height: events.length * ROW_HEIGHT, "aria-hidden": "true" }, lines, events.map(dot));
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
