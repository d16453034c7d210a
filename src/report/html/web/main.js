// Puts the report together, and ties its two views to the address and the keyboard.

const sections = Object.entries({
  Failures: failuresSection(),
  Matrix: matrixSection(),
  Timeline: timelineSection(),
  Compiles: compilesSection(),
  Wheels: wheelsSection(),
  Tests: testsSection(),
  Annotations: annotationsSection(),
  Summaries: summariesSection(),
  Files: filesSection(),
}).filter(([, content]) => content.length !== 0);

document.title = `Run ${data.summary.id}: ${data.run.title} · wheelmill`;
find("#up").hidden = !data.served;
find("#brand").append(mark(data.summary.result), ` Run ${data.summary.id}`);
find("#sections").append(...[...(cells.length ? ["Logs"] : []), ...sections.map(([title]) => title)]
  .map((title) => element("a", { href: `#${title.toLowerCase()}` }, title)));
find("#overview").append(element("div", heading(), figures(), notes()),
  ...sections.map(([title, content]) => element("section", { id: title.toLowerCase(), tabindex: -1 }, element("h2", title), content)));
setUpTheme();

const logsView = new LogsView();
let overviewScroll = 0;

function route() {
  const [name, cell, line] = location.hash.slice(1).split("/");
  const inLogs = name === "logs" && cells.length > 0;
  if (inLogs && find("#logs").hidden) overviewScroll = scrollY;
  find("#overview").hidden = inLogs;
  find("#logs").hidden = !inLogs;
  find("#sections a[href='#logs']")?.setAttribute("aria-current", inLogs);
  if (inLogs) {
    const first = cells.find((one) => one.result === "failure") ?? cells[0];
    logsView.show(cells[cell - 1] ?? logsView.cell ?? first, line > 0 ? Math.floor(line) - 1 : null);
    find("#viewer").focus();
  } else {
    const section = document.getElementById(name);
    section?.focus({ preventScroll: true });
    if (section) section.scrollIntoView();
    else scrollTo(0, overviewScroll);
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
  // The browser's own search would see only the lines in sight.
  const wantsSearch = inLogs && (event.ctrlKey || event.metaKey) && event.key === "f";
  // Some keyboards type brackets with Alt, or with AltGr, which is Ctrl and Alt.
  const isPlain = !event.metaKey && (!event.ctrlKey || event.altKey) && !event.target.matches("input");
  const logKeys = {
    n: () => logsView.stepMatch(1), N: () => logsView.stepMatch(-1),
    "]": () => logsView.stepCell(1), "[": () => logsView.stepCell(-1),
    Escape: () => (location.hash = "overview"),
  };
  const action = wantsSearch || (isPlain && event.key === "/") ? openSearch : isPlain && inLogs && logKeys[event.key];
  if (!action || !cells.length) return;
  event.preventDefault();
  action();
});
route();
