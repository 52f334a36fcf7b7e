// The server's page: a form for pasted text, above the viewer.

const settings = JSON.parse(document.getElementById("data").textContent);
const app = document.getElementById("app");

const field = (label, control) => html("label", null, label, control);
const pasted = html("textarea", { "aria-label": "Text", placeholder: "Paste text here", required: "", autofocus: "" });
const task = html(
  "select",
  { onchange: showLabels },
  settings.tasks.map((name) => html("option", { selected: name === settings.task }, name)),
);
const labels = html("input", { placeholder: "with commas between; empty for the default" });
const explained = html("input", { type: "checkbox" });
const token = html("input", { type: "password", autocomplete: "off", required: "" });
const message = html("p", { role: "alert" });

function showLabels() {
  labels.disabled = !settings.labelled.includes(task.value);
}

function chosenOptions() {
  if (!settings.tasks.length) return {};
  return { task: task.value, labels: (!labels.disabled && labels.value.trim()) || null, explain: explained.checked || null };
}

function warningOf({ error, not_prose, foreign = {} }) {
  const skipped = Object.entries({ ...foreign, ...(not_prose && { "not prose": not_prose }) });
  const notes = skipped.map(([kind, count]) => `Skipped ${counted(count, "sentence")} as ${kind}.`);
  return [error, ...notes].filter(Boolean).join(" ");
}

// A newer request ends the one before it, so that the server drops that.
let running;

async function extract(event) {
  event.preventDefault();
  running?.abort();
  const { signal } = (running = new AbortController());
  fill(message);
  fill(app, notice("Extracting…"));
  try {
    const headers = { "Content-Type": "application/json" };
    if (settings.needs_token) headers.Authorization = `Bearer ${token.value.trim()}`;
    const body = JSON.stringify({ id: "Pasted text", text: pasted.value.toWellFormed(), options: chosenOptions() });
    const answer = await (await fetch("view", { method: "POST", headers, body, signal })).json();
    fill(message, warningOf(answer));
    if (answer.page) render(app, answer.page);
    else fill(app);
  } catch (error) {
    if (signal.aborted) return;
    fill(message, `No answer from the server: ${error.message}`);
    fill(app);
  }
}

const form = html(
  "form",
  {
    onsubmit: extract,
    onkeydown: (event) => event.key === "Enter" && (event.ctrlKey || event.metaKey) && form.requestSubmit(),
  },
  pasted,
  html(
    "div",
    null,
    settings.tasks.length > 0 && [field("Task", task), field("Labels", labels), field("Explain", explained)],
    settings.needs_token && field("Token", token),
    html("button", { title: "Ctrl+Enter" }, "Extract"),
  ),
  message,
);
app.before(form);
showLabels();
fill(app, notice("Paste some text and choose Extract to see its triples."));
