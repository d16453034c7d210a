// The Compiles section: the compiles that took the most time, memory and disk space, and why some were not
// cached.

function ranking(title, figureOf, inWords) {
  const top = data.sources
    .filter(figureOf)
    .sort((a, b) => figureOf(b) - figureOf(a))
    .slice(0, 8);
  return (
    top.length > 0 &&
    element(
      "div.card.ranking",
      element("h3", title),
      element(
        "ol",
        top.map((source) =>
          element(
            "li",
            { title: source.name },
            element("span.file", element("bdi", source.name)),
            element("span.figure", inWords(figureOf(source))),
            element("span.meter", { style: { width: `${(100 * figureOf(source)) / figureOf(top[0])}%` } }),
          ),
        ),
      ),
    )
  );
}

function sourcesTable() {
  const known = (bytes) => (bytes ? size(bytes) : "");
  return table(
    ["File", ">Time", ">Memory", ">Object", ">Compiled", ">Reused", ">Saved"],
    data.sources
      .toSorted((a, b) => b.seconds - a.seconds)
      .map((source) => [
        element("code", source.name),
        duration(source.seconds),
        known(source.peak_bytes),
        known(source.object_bytes),
        source.compiled,
        source.reused,
        source.saved > 0 && duration(source.saved),
      ]),
  );
}

function compilesSection() {
  if (!data.sources.length) return [];
  const costs = (title, heading, items) =>
    items.length > 0 &&
    disclosure(title, () =>
      table(
        [heading, ">Compiles", ">Time"],
        items
          .toSorted((a, b) => b.seconds - a.seconds)
          .map((item) => [item.name, item.count, duration(item.seconds)]),
      ),
    );
  return [
    element(
      "div.columns",
      ranking("Slowest", (source) => source.seconds, duration),
      ranking("Most memory", (source) => source.peak_bytes, size),
      ranking("Largest objects", (source) => source.object_bytes, size),
    ),
    disclosure(`Every file (${number(data.sources.length)})`, sourcesTable),
    costs(
      "Files compiled for each Python, because they use Python.h",
      "File",
      data.python_bound.filter((item) => item.count > 1),
    ),
    costs("Uncached, by reason", "Reason", data.uncached),
  ];
}
