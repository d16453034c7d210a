// The sections for what the cells produced: wheels with their audits, tests, annotations and files.

const badge = (level, text = level) =>
  element(`span.badge.${["error", "warning", "fine"].includes(level) ? level : "plain"}`, text);
const placeOf = ({ file, line }) => file && element("code.quiet", `${file}${line > 0 ? `:${line}` : ""}`);

function wheelsSection() {
  const sizes = new Map(data.files.map((file) => [baseName(file.name), file.size]));
  const wheels = data.summary.wheels.toSorted((a, b) => (b.findings.length > 0) - (a.findings.length > 0));
  const finding = ({ severity, message, rule }) =>
    element("p.finding", badge(severity), element("span", message, " ", element("code.quiet", rule)));
  const item = ({ name, findings }) =>
    element(
      "div",
      element(
        "div.spread",
        element("code", name),
        !findings.length && badge("fine", "no findings"),
        element("span.quiet.figure", sizes.has(name) && size(sizes.get(name))),
      ),
      findings.map(finding),
    );
  return firstFew(10, wheels, (some) => element("div.card.items", some.map(item)));
}

const testReports = cells.flatMap((cell) => cell.tests.map((tests) => ({ cell, ...tests })));

function testsSection() {
  if (!testReports.length) return [];
  const row = ({ cell, name, passed, failed, skipped, seconds }) => [
    cellLink(cell),
    name,
    number(passed),
    failed && badge("error", number(failed)),
    number(skipped),
    duration(seconds),
  ];
  const failure = (test) =>
    element(
      "div",
      element("div.spread", element("strong", test.name), placeOf(test)),
      test.message && element("pre", withoutEscapes(test.message)),
    );
  const card = (report, index) => {
    const unlisted = report.failed - report.failures.length;
    const list = () =>
      element(
        "div.items",
        report.failures.map(failure),
        unlisted > 0 && element("div.quiet", `and ${number(unlisted)} more`),
      );
    return element(
      "div.card",
      disclosure(`${report.cell.name}: ${countOf(report.failed, "failed test")}`, list, index === 0),
    );
  };
  const worstFirst = testReports.toSorted((a, b) => (b.failed > 0) - (a.failed > 0));
  const headings = ["Cell", "Report", ">Passed", ">Failed", ">Skipped", ">Time"];
  return [
    firstFew(10, worstFirst, (some) => table(headings, some.map(row))),
    firstFew(
      4,
      worstFirst.filter((report) => report.failures.length),
      (some) => some.map(card),
    ),
  ];
}

function annotationsSection() {
  const isFailedTest = (cell, { title }) =>
    cell.tests.some((tests) => tests.failures.some((test) => test.name === title));
  const said = cells.flatMap((cell) =>
    cell.annotations.filter((one) => !isFailedTest(cell, one)).map((one) => ({ cell, one })),
  );
  const all = groupsOf(said, ({ one }) => JSON.stringify(one))
    .map((group) => ({ ...group[0].one, cells: new Set(group.map(({ cell }) => cell)) }))
    .sort((a, b) => (b.level === "error") - (a.level === "error"));
  const item = ({ cells: [first, ...others], ...one }) =>
    element(
      "div",
      element(
        "p.finding",
        badge(one.level),
        element(
          "span",
          one.title && element("strong", one.title, " "),
          withoutEscapes(one.message),
          " ",
          placeOf(one),
        ),
      ),
      element("div.alike.quiet", cellLink(first), andOthers(others)),
    );
  return firstFew(8, all, (some) => element("div.card.items", some.map(item)));
}

function filesSection() {
  const row = (file) => [file.place, element("code", file.name), size(file.size)];
  return firstFew(10, data.files, (some) => table(["Where", "File", ">Size"], some.map(row)));
}
