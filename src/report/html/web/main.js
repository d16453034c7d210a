// Assembles the report, and connects the overview and the log view to the URL and the keyboard.

const sections = new Map(
  Object.entries({
    failures: failuresSection(),
    matrix: matrixSection(),
    timeline: timelineSection(),
    compiles: compilesSection(),
    wheels: wheelsSection(),
    tests: testsSection(),
    annotations: annotationsSection(),
    summaries: summariesSection(),
    files: filesSection(),
  }).filter(([, content]) => content.length !== 0),
);
const titleOf = (id) => id[0].toUpperCase() + id.slice(1);

document.title = `Run ${data.summary.id}: ${data.run.title} · wheelmill`;
find("#up").hidden = !data.served;
find("#brand").append(mark(data.summary.result), ` Run ${data.summary.id}`);
for (const id of cells.length ? ["logs", ...sections.keys()] : [])
  find("#sections").append(element("a", { href: `#${id}` }, titleOf(id)));
find("#overview").append(element("div", heading(), figures(), notes()));
for (const [id, content] of sections)
  find("#overview").append(element("section", { id, tabindex: -1 }, element("h2", titleOf(id)), content));
setUpTheme();

const logsView = new LogsView();
let overviewScroll = 0;
let overviewFocus = null;

function route() {
  const [name, cell, line] = location.hash.slice(1).split("/");
  const inLogs = name === "logs" && cells.length > 0;
  const wasInLogs = !find("#logs").hidden;
  if (!wasInLogs) {
    overviewScroll = scrollY;
    overviewFocus = document.activeElement.closest("#overview a");
  }
  find("#overview").hidden = inLogs;
  find("#logs").hidden = !inLogs;
  find("#sections a[href='#logs']")?.setAttribute("aria-current", inLogs);
  if (inLogs) {
    const first = cells.find((one) => one.result === "failure") ?? cells[0];
    logsView.show(cells[cell - 1] ?? logsView.cell ?? first, line > 0 ? Math.floor(line) - 1 : null);
    find("#viewer").focus();
  } else {
    const section = sections.has(name) ? document.getElementById(name) : null;
    if (section || wasInLogs) (section ?? overviewFocus ?? find("#overview")).focus({ preventScroll: true });
    if (section) section.scrollIntoView();
    else if (wasInLogs) scrollTo(0, overviewScroll);
  }
}

function openSearch() {
  if (find("#logs").hidden) {
    history.pushState(null, "", "#logs");
    route();
  }
  find("#query").focus();
  find("#query").select();
}

addEventListener("hashchange", route);
addEventListener("keydown", (event) => {
  const inLogs = !find("#logs").hidden;
  // Take over Ctrl+F, because the browser's own search would find only the lines on screen.
  const wantsSearch = inLogs && (event.ctrlKey || event.metaKey) && event.key === "f";
  // Allow Alt and AltGr (Ctrl+Alt), because some keyboard layouts need them to type brackets.
  const isPlain = !event.metaKey && (!event.ctrlKey || event.altKey) && !event.target.matches("input");
  const logKeys = {
    n: () => logsView.stepMatch(1),
    N: () => logsView.stepMatch(-1),
    "]": () => logsView.stepCell(1),
    "[": () => logsView.stepCell(-1),
    Escape: () => (location.hash = "overview"),
  };
  const action =
    wantsSearch || (isPlain && event.key === "/") ? openSearch : isPlain && inLogs && logKeys[event.key];
  if (!action || !cells.length) return;
  event.preventDefault();
  action();
});
route();
