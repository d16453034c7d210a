// Helpers that create DOM elements. A string passed to them always becomes a text node, and is never parsed
// as HTML.

const find = (selector) => document.querySelector(selector);
const data = JSON.parse(find("#data").textContent);

// Usage: element("a.quiet", { href }, ...children). Arrays are flattened, and false, null and "" are left
// out.
function element(kind, ...children) {
  const [tag, ...classes] = kind.split(".");
  const made = document.createElement(tag);
  if (classes.length) made.className = classes.join(" ");
  if (children[0]?.constructor === Object) {
    const { style, ...attributes } = children.shift();
    // The Content Security Policy forbids style attributes, but allows setting style properties.
    Object.assign(made.style, style);
    for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  }
  for (const child of children.flat(Infinity)) if (child || child === 0) made.append(child);
  return made;
}

// A heading that starts with ">" marks a right-aligned column of numbers.
function table(headings, rows) {
  const kind = (tag, column) => (headings[column].startsWith(">") ? `${tag}.figure` : tag);
  return element(
    "div.card.wide",
    element(
      "table.list",
      element(
        "thead",
        element(
          "tr",
          headings.map((text, i) => element(kind("th", i), text.replace(/^>/, ""))),
        ),
      ),
      element(
        "tbody",
        rows.map((row) =>
          element(
            "tr",
            row.map((value, i) => element(kind("td", i), value)),
          ),
        ),
      ),
    ),
  );
}

// Creates a <details> element whose content is built when it is first opened.
function disclosure(summary, makeContent, open = false) {
  const details = element("details", element("summary", summary));
  details.addEventListener("toggle", async () => details.append(await makeContent()), { once: true });
  details.open = open;
  return details;
}

// Shows the first `count` items, and the rest on request. `show` turns a list of items into nodes.
function firstFew(count, items, show) {
  if (items.length <= count + 2) return items.length ? show(items) : [];
  const rest = items.slice(count);
  return [
    show(items.slice(0, count)),
    disclosure(`${number(rest.length)} more`, () => element("div", show(rest))),
  ];
}

const resultWords = {
  success: "succeeded",
  failure: "failed",
  cancelled: "cancelled",
  skipped: "skipped",
  in_progress: "running",
  queued: "waiting",
};

// Each result has its own symbol as well as a colour, for readers who cannot distinguish the colours.
const mark = (result) => element(`span.mark.${result}`, { role: "img", "aria-label": resultWords[result] });
