// The Timeline section: when each cell waited and ran, and the critical path that determined the run's
// duration.

function axisTicks(total) {
  const units = [
    0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 21600,
    43200,
  ];
  const step = units.find((unit) => total / unit <= 6) ?? Math.ceil(total / 6 / 86400) * 86400;
  const [unit, name] = step >= 3600 ? [3600, "h"] : step >= 60 ? [60, "min"] : [1, "s"];
  return Array.from({ length: Math.ceil((total * 0.93) / step) }, (_, i) => [
    i * step,
    `${number((i * step) / unit)} ${name}`,
  ]);
}

function timelineSection() {
  if (!cells.some((cell) => cell.start !== null)) return [];
  const total = Math.max(data.seconds, 0.01);
  const percent = (seconds) => `${(100 * seconds) / total}%`;
  const span = (kind, from, to, title) =>
    element(kind, { title, style: { left: percent(from), width: percent(to - from) } });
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
  const axis = element(
    "div.lane.axis",
    { "aria-hidden": true },
    element("span"),
    element(
      "div.track",
      axisTicks(total).map(([at, text]) => element("span", { style: { left: percent(at) } }, text)),
    ),
  );

  const longest = path
    .flatMap((cell) => cell.steps.map((step) => ({ cell, ...step })))
    .sort((a, b) => b.seconds - a.seconds)[0];
  const names = path.map((cell) => cell.name);
  if (names.length > 8) names.splice(4, names.length - 7, `${names.length - 7} more`);
  return [
    element(
      "div.card.timeline",
      element("div.lanes", axis, cells.map(lane)),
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
