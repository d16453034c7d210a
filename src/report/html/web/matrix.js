// The Matrix section: a grid of cells for each matrix job, and one card for the jobs without a matrix.

const tile = (cell, name) =>
  element(
    `a.tile.${cell.result}`,
    { href: logAddress(cell), title: `${cell.name}\n${cell.reason}`.trim() },
    mark(cell.result),
    name && element("span", name),
    element(name ? "span.quiet" : "span", cellTime(cell)),
  );

// Neighbouring columns with the same value on an axis share one heading.
function gridCard({ id, rows, columns, places }) {
  const sameUpTo = (a, b, axis) => a?.slice(0, axis + 1).every((value, i) => value === b[i]);
  const corner = Math.max(rows.axes.length, 1);
  const columnHeads = columns.axes.map((name, axis) =>
    element(
      "tr",
      element("th.axis-name", { colspan: corner }, name),
      columns.labels.map(
        (label, i) =>
          !sameUpTo(columns.labels[i - 1], label, axis) &&
          element(
            "th",
            {
              scope: "col",
              colspan:
                columns.labels.slice(i).findIndex((other, j, rest) => !sameUpTo(rest[j + 1], other, axis)) +
                1,
            },
            label[axis],
          ),
      ),
    ),
  );
  const rowHeads = (label) =>
    label.length
      ? label.map((value, axis) =>
          element("th", { scope: "row" }, value && [element("span.axis-name", rows.axes[axis]), " ", value]),
        )
      : element("td");
  return element(
    "div.card",
    element("h3", id),
    element(
      "table.grid",
      element("thead", columnHeads),
      element(
        "tbody",
        places.map((row, i) =>
          element(
            "tr",
            rowHeads(rows.labels[i]),
            row.map((index) => element("td", index !== null && tile(cells[index]))),
          ),
        ),
      ),
    ),
  );
}

function matrixSection() {
  const isSingle = (grid) => grid.places.flat().length === 1;
  const singles = data.grids.filter(isSingle).map((grid) => cells[grid.places[0][0]]);
  const grids = data.grids.filter((grid) => !isSingle(grid));
  return cells.length
    ? element(
        "div.grids",
        grids.map(gridCard),
        singles.length > 0 &&
          element(
            "div.card",
            grids.length > 0 && element("h3", "Other jobs"),
            element(
              "div.tiles",
              singles.map((cell) => tile(cell, cell.name)),
            ),
          ),
      )
    : [];
}
