// The run's cells, and the links to their logs.

const cells = data.summary.jobs.map((job, index) => ({ ...job, ...data.cells[index], index }));
for (const cell of cells) if (cell.result === "in_progress" && cell.start === null) cell.result = "queued";

// In URLs, cells and lines count from 1, as they do on the command line.
const logAddress = (cell, line) => `#logs/${cell.index + 1}${line >= 0 ? `/${line + 1}` : ""}`;
const cellLink = (cell) =>
  element(
    "a.named",
    { href: logAddress(cell), title: cell.name },
    mark(cell.result),
    element("span", cell.name),
  );

function cellTime(cell) {
  if (cell.kept_from) return "kept";
  return cell.start === null ? resultWords[cell.result] : duration(cell.end - cell.start);
}

// Groups items by key. The cells of a matrix often fail in the same way, and each message is shown only once.
function groupsOf(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.has(key)) groups.set(key, []);
    groups.get(key).push(item);
  }
  return [...groups.values()];
}

const andOthers = (others) =>
  others.length > 0 &&
  disclosure(element("span.quiet", `and ${countOf(others.length, "other cell")}`), () =>
    element("div.others", others.map(cellLink)),
  );
