// Shows step summaries. Their HTML comes from a job and is untrusted, so it never enters the page directly.
// It is parsed in a separate document where nothing runs or loads, and only the safe parts are copied.

const harmlessTags = new Set(
  `a abbr b blockquote br caption code dd del details div dl dt em h1 h2 h3 h4 h5 h6 hr i ins kbd
  li mark ol p pre q s samp section small span strike strong sub summary sup table tbody td tfoot th thead tr tt u ul var`.split(
    /\s+/,
  ),
);
const replacedTags = new Set(["img", "input", "picture", "source"]);
const harmlessAttributes = ["align", "colspan", "open", "rowspan", "start", "title"];

function harmlessCopy(node) {
  if (node.nodeType === Node.TEXT_NODE) return node.data;
  if (node.nodeType !== Node.ELEMENT_NODE) return null;
  const tag = node.localName;
  if (tag === "img") return element("span.image", node.getAttribute("alt") || "image");
  if (tag === "input") return node.type === "checkbox" && element("span.tick", node.checked ? "☑" : "☐");
  const children = [...node.childNodes].map(harmlessCopy);
  if (!harmlessTags.has(tag)) return children;

  const attributes = {};
  for (const name of harmlessAttributes)
    if (node.hasAttribute(name)) attributes[name] = node.getAttribute(name);
  const href = node.getAttribute("href");
  if (tag === "a" && /^https?:\/\//i.test(href))
    Object.assign(attributes, { href, title: href, target: "_blank", rel: "noreferrer" });
  // Rank the summary's headings below the page's own, for screen readers.
  if (/^h\d$/.test(tag)) attributes["aria-level"] = Number(tag[1]) + 2;
  return element(tag, attributes, children);
}

async function summaryOf(cell) {
  // Show every other tag as text, whether it is <script> or the <int> of vector<int>.
  const isKnown = (tag) => harmlessTags.has(tag) || replacedTags.has(tag);
  const html = (await unpack(cell.summary)).replace(/<(?=\/?([a-z][^\s/<>]*))/gi, (sign, tag) =>
    isKnown(tag.toLowerCase()) ? sign : "&lt;",
  );
  return element("div.markdown", harmlessCopy(new DOMParser().parseFromString(html, "text/html").body));
}

function summariesSection() {
  const writers = cells.filter((cell) => cell.summary !== null);
  const card = (cell) =>
    element(
      "div.card",
      disclosure([mark(cell.result), " ", cell.name], () => summaryOf(cell), writers.indexOf(cell) < 3),
    );
  return firstFew(8, writers, (some) => some.map(card));
}
