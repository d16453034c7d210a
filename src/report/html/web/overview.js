// The top of the report: which run this is, its key numbers, and what failed.

function heading() {
  const { run, summary } = data;
  const state =
    summary.seconds !== null
      ? resultWords[summary.result]
      : summary.result === "in_progress"
        ? `was still running on ${moment(data.written)}`
        : "did not finish, because wheelmill was killed";
  return [
    element("h1.named", mark(summary.result), element("span", run.title)),
    element(
      "p.facts.quiet",
      [
        element("strong", `Run ${summary.id} ${state}`),
        baseName(run.folder),
        [`${run.event} of ${shortRef(run.ref)} at `, element("code", run.commit.slice(0, 7))],
        run.uncommitted_changes && "with uncommitted changes",
        run.resumes && `resumed from run ${run.resumes}`,
        moment(run.started),
      ]
        .filter(Boolean)
        .map((fact) => element("span", fact)),
    ),
  ];
}

function figures() {
  const { compiles, seconds_saved: saved, wheels } = data.summary;
  const figure = (title, value, detail) =>
    element("div.card", element("dt", title), element("dd.big", value), element("dd.quiet", detail));
  const counted = (result) => cells.filter((cell) => cell.result === result).length;
  const others = Object.keys(resultWords)
    .slice(1)
    .filter(counted)
    .map((result) => `${counted(result)} ${resultWords[result]}`);
  const work = cells.reduce((sum, cell) => sum + (cell.start === null ? 0 : cell.end - cell.start), 0);
  const calls = compiles.compiled + compiles.reused + compiles.uncached;
  const faulty = wheels.filter((wheel) => wheel.findings.length).length;
  const tests = (kind) => number(testReports.reduce((sum, report) => sum + report[kind], 0));
  return element(
    "dl.figures",
    figure("Cells passed", `${counted("success")} of ${cells.length}`, others.join(", ")),
    figure("Time", duration(data.summary.seconds ?? data.seconds), `${duration(work)} in all cells`),
    calls > 0 &&
      figure(
        "CPU time saved",
        duration(saved),
        `${number(compiles.reused)} of ${countOf(calls, "compile")} reused`,
      ),
    wheels.length > 0 && figure("Wheels", wheels.length, `${faulty || "none"} with findings`),
    testReports.length > 0 &&
      figure("Tests passed", tests("passed"), `${tests("failed")} failed, ${tests("skipped")} skipped`),
  );
}

function notes() {
  const all = [...data.summary.notes, ...data.replaced.map((text) => `Changed by wheelmill.toml: ${text}`)];
  return (
    all.length > 0 &&
    element(
      "ul.notes.quiet",
      all.map((note) => element("li", note)),
    )
  );
}

function failuresSection() {
  const failed = groupsOf(
    cells.filter((cell) => cell.result === "failure"),
    (cell) => `${cell.reason} ${cell.error?.signature}`,
  );
  const card = ([cell, ...others]) =>
    element(
      "div.card.failed",
      element(
        "div.spread",
        element("div.alike", element("strong", cellLink(cell)), andOthers(others)),
        element("span.quiet", cell.reason),
      ),
      cell.error && [
        element(
          "pre",
          cell.error.lines.map((line) => [lineNodes(line), "\n"]),
        ),
        element("a", { href: logAddress(cell, cell.error.line) }, "Show in the log"),
      ],
    );
  return failed.length
    ? [
        firstFew(3, failed, (some) => some.map(card)),
        data.can_go_on &&
          element("p.quiet", "To resume: ", element("code", `wheelmill rerun ${data.summary.id} --failed`)),
      ]
    : [];
}
