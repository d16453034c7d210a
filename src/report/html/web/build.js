// The report of a build under `exec`.

/**
 * @param {string} title
 * @param {HTMLElement[]} content
 */
function buildSection(title, content) {
  return content.length ? element("section", { id: title.toLowerCase() }, element("h2", title), content) : "";
}

/** @returns {HTMLElement[]} */
function buildTimeline() {
  if (!data.workers.length) return [];
  const scale = timeScale(data.seconds);
  return [
    element("div.card.timeline", element("div.lanes", timeAxis(scale), workerLanes(scale, data.workers))),
    element("p.quiet", "A line is the wait for a worker, a grey band is the time that it was held, and each bar is one phase."),
  ];
}

document.title = `Build of ${baseName(data.folder)} · wheelmill`;
setUpTheme();
find("#overview").append(
  element(
    "div",
    element("h1.named", mark(data.status === 0 ? "success" : "failure"), element("span", baseName(data.folder))),
    element(
      "p.facts.quiet",
      element("span", element("strong", `${data.program} exited with status ${data.status}`)),
      element("span", duration(data.seconds)),
      element("span", moment(data.started)),
    ),
    element(
      "ul.notes.quiet",
      data.notes.map((/** @type {string} */ note) => element("li", note)),
    ),
  ),
  buildSection("Timeline", buildTimeline()),
  buildSection("Compiles", compilesSection()),
);
