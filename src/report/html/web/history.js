// The list of runs that `serve` shows.

const historyRow = (run) => [
  element("a.named", { href: run.id }, mark(run.result), `Run ${run.id}`),
  run.title,
  baseName(run.folder),
  [shortRef(run.ref), " ", element("code.quiet", run.uncommitted_changes ? "uncommitted" : run.commit.slice(0, 7))],
  moment(run.started),
  run.seconds === null ? resultWords[run.result] : duration(run.seconds),
];

document.title = "Runs · wheelmill";
setUpTheme();
find("#history").append(
  element("h1", "Runs"),
  data.runs.length
    ? table(["Run", "Workflow", "Repository", "Source", ">Started", ">Time"], data.runs.map(historyRow))
    : element("p.quiet", "There are no runs yet."),
  data.older ? element("p", element("a", { href: `?limit=${data.runs.length * 4}` }, "Show older runs")) : "",
);
