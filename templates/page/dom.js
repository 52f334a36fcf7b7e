// Elements and the controls that every tab shares. Strings only ever become text nodes and attribute values.

/** Attributes named `on...` are listeners. An attribute or child that is false or absent is left out. */
function build(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes ?? {})) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (value !== false && value != null) element.setAttribute(name, value);
  }
  return fill(element, children);
}

function fill(element, ...children) {
  element.replaceChildren();
  for (const child of children.flat(Infinity)) if (child !== false && child != null) element.append(child);
  return element;
}

const html = (tag, attributes, ...children) => build(document.createElement(tag), attributes, children);
const svg = (tag, attributes, ...children) =>
  build(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

/** The page's policy forbids `style` attributes, so numbers reach the style sheet as custom properties. */
function styled(element, properties) {
  for (const [name, value] of Object.entries(properties)) element.style.setProperty(`--${name}`, value);
  return element;
}

const number = new Intl.NumberFormat("en").format;
const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;
const clamp = (value, least, most) => Math.max(least, Math.min(most, value));
const classes = (...names) => names.filter(Boolean).join(" ");
const notice = (message) => html("p", { class: "notice" }, message);
const iconButton = (icon, label, onclick) =>
  html("button", { class: "icon", "aria-label": label, title: label, onclick }, icon);

function groupBy(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.has(key)) groups.set(key, []);
    groups.get(key).push(item);
  }
  return groups;
}

/** The attributes of something that a click or Enter chooses, within a container given to `rove`. */
function choice(choose) {
  const onclick = ({ currentTarget }) => {
    markCurrent(currentTarget);
    choose();
  };
  return { "data-choice": "", tabindex: -1, onclick };
}

function markCurrent(element) {
  document.querySelector("[aria-current]")?.removeAttribute("aria-current");
  element?.setAttribute("aria-current", "true");
}

/** Makes the choices in `container` one tab stop, with arrow keys between them. */
function rove(container) {
  const choices = [...container.querySelectorAll("[data-choice]")];
  let at = 0;
  choices[at]?.setAttribute("tabindex", 0);
  for (const [index, element] of choices.entries()) {
    element.addEventListener("focus", () => {
      choices[at].setAttribute("tabindex", -1);
      choices[(at = index)].setAttribute("tabindex", 0);
    });
    element.addEventListener("keydown", (event) => {
      const [back, on, last] = [index - 1, index + 1, choices.length - 1];
      const next = { ArrowUp: back, ArrowLeft: back, ArrowDown: on, ArrowRight: on, Home: 0, End: last }[event.key];
      if (event.altKey || event.ctrlKey || event.metaKey) return;
      if (next !== undefined) choices[clamp(next, 0, last)].focus();
      else if (event.key === "Enter" || event.key === " ") element.dispatchEvent(new MouseEvent("click"));
      else return;
      event.preventDefault();
    });
  }
  return container;
}

/** Draws `size` of the items at a time, starting at `bookmark`, which it keeps up to date for the next drawing. */
function paged(items, { size, noun, bookmark = { page: 0, top: 0 } }, draw) {
  const pages = Math.ceil(items.length / size);
  const body = html("div", { class: "scroll", onscroll: () => (bookmark.top = body.scrollTop) });
  const range = html("span", { class: "range" });
  const onchange = () => turn(Math.round(field.value) - 1);
  const field = html("input", { type: "number", min: 1, max: pages, "aria-label": "Page of results", onchange });
  const back = iconButton("‹", `Previous ${noun}s`, () => turn(bookmark.page - 1));
  const on = iconButton("›", `Next ${noun}s`, () => turn(bookmark.page + 1));
  function turn(wanted) {
    const page = (bookmark.page = clamp(wanted, 0, pages - 1));
    const [start, end] = [page * size, Math.min((page + 1) * size, items.length)];
    body.replaceChildren(draw(items.slice(start, end)));
    if (body.isConnected) body.scrollTop = 0;
    range.textContent = `${number(start + 1)}–${number(end)} of ${counted(items.length, noun)}`;
    field.value = page + 1;
    back.setAttribute("aria-disabled", page === 0);
    on.setAttribute("aria-disabled", page === pages - 1);
  }
  turn(bookmark.page);
  // The body can scroll only once the caller has put it on the page.
  if (bookmark.top) queueMicrotask(() => (body.scrollTop = bookmark.top));
  const pager = pages > 1 && html("div", { class: "pager" }, range, back, field, `of ${number(pages)}`, on);
  return html("div", { class: "paged" }, body, pager);
}
