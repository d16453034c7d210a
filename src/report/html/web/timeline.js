// The Timeline section: when each cell and each worker waited and ran, and the critical path that determined
// the run's duration.

function timelineSection() {
  if (!cells.some((cell) => cell.start !== null)) return [];
  const scale = timeScale(data.seconds);
  const { total, span } = scale;
  const path = data.critical_path.map((index) => cells[index]);

  const track = (cell) =>
    cell.start === null
      ? []
      : [
          span("span.wait", cell.queued, cell.start, `Waited ${duration(cell.start - cell.queued)}`),
          span("span.work", cell.start, cell.end, cell.name),
          // Shorter steps would be too narrow to point at.
          cell.steps
            .filter((step) => step.seconds > total / 150)
            .map((step) =>
              span(
                "span.part",
                step.start,
                step.start + step.seconds,
                `${step.name}: ${duration(step.seconds)}`,
              ),
            ),
        ];
  const lane = (cell) =>
    element(
      `div.lane.${cell.result}${path.includes(cell) ? ".critical" : ""}`,
      cellLink(cell),
      element("div.track", track(cell)),
      element("span.figure", cellTime(cell)),
    );

  const longest = path
    .flatMap((cell) => cell.steps.map((step) => ({ cell, ...step })))
    .sort((a, b) => b.seconds - a.seconds)[0];
  const names = path.map((cell) => cell.name);
  if (names.length > 8) names.splice(4, names.length - 7, `${names.length - 7} more`);
  return [
    element(
      "div.card.timeline",
      element("div.lanes", timeAxis(scale), cells.map(lane), workerLanes(scale, data.workers)),
      element(
        "p.legend.quiet",
        element("span.critical", "On the critical path"),
        element("span", "Other work"),
        element("span.waiting", "Waiting"),
      ),
    ),
    element(
      "p.quiet",
      { id: "critical-path" },
      element("strong", "Critical path: "),
      names.join(" → "),
      ".",
      longest &&
        ` Its longest step is “${longest.name}” of ${longest.cell.name}, at ${duration(longest.seconds)}.`,
    ),
  ];
}
