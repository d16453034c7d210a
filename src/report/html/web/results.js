// What the cells produced: wheels with their audits, tests, annotations and files.

const badge = (level, text = level) => element(`span.badge.${["error", "warning", "fine"].includes(level) ? level : "plain"}`, text);
const placeOf = ({ file, line }) => file && element("code.quiet", `${file}${line > 0 ? `:${line}` : ""}`);

function wheelsSection() {
  const sizes = new Map(data.files.map((file) => [baseName(file.name), file.size]));
  const wheels = data.summary.wheels.toSorted((a, b) => (b.findings.length > 0) - (a.findings.length > 0));
  return wheels.length ? element("div.card.items", wheels.map(({ name, findings }) => element("div",
    element("div.spread", element("code", name),
      element("span.quiet.figure", sizes.has(name) && size(sizes.get(name))),
      !findings.length && badge("fine", "no findings")),
    findings.map(({ severity, message, rule }) => element("p.finding", badge(severity), element("span", message, " ", element("code.quiet", rule))))))) : [];
}

const testReports = cells.flatMap((cell) => cell.tests.map((tests) => ({ cell, ...tests })));

function testsSection() {
  if (!testReports.length) return [];
  const failed = (count) => (count ? badge("error", number(count)) : 0);
  const failures = (report) => element("div.items", report.failures.map((test) =>
    element("div", element("div.spread", element("strong", test.name), placeOf(test)), test.message && element("pre", test.message))),
  report.failed > report.failures.length && element("div.quiet", `and ${number(report.failed - report.failures.length)} more`));
  return [
    table(["Cell", "Report", ">Passed", ">Failed", ">Skipped", ">Time"], testReports.map((report) =>
      [cellLink(report.cell), report.name, number(report.passed), failed(report.failed), number(report.skipped), duration(report.seconds)])),
    testReports.filter((report) => report.failures.length).map((report, i) =>
      element("div.card", disclosure(`${countOf(report.failed, "failed test")} in ${report.cell.name}`, () => failures(report), i === 0))),
  ];
}

function annotationsSection() {
  const isFailedTest = (cell, { title }) => cell.tests.some((tests) => tests.failures.some((test) => test.name === title));
  const said = cells.flatMap((cell) => cell.annotations.filter((one) => !isFailedTest(cell, one)).map((one) => ({ cell, one })));
  const all = groupsOf(said, ({ one }) => JSON.stringify(one))
    .map((group) => ({ ...group[0].one, cells: new Set(group.map(({ cell }) => cell)) }))
    .sort((a, b) => (b.level === "error") - (a.level === "error"));
  const item = ({ cells: [first, ...others], ...one }) => element("div",
    element("p.finding", badge(one.level),
      element("span", one.title && element("strong", one.title, " "), withoutEscapes(one.message), " ", placeOf(one))),
    element("div.quiet", cellLink(first), andOthers(others)));
  const list = (items) => element("div.card.items", items.map(item));
  return all.length ? [list(all.slice(0, 10)), all.length > 10 && disclosure(`${number(all.length - 10)} more`, () => list(all.slice(10)))] : [];
}

function filesSection() {
  const list = () => table(["Where", "File", ">Size"], data.files.map((file) => [file.place, element("code", file.name), size(file.size)]));
  return data.files.length > 12 ? disclosure(`${number(data.files.length)} entries`, list) : data.files.length ? list() : [];
}
