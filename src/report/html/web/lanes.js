// The parts of a timeline: its axis, and a lane for each worker of --compile-on.

/**
 * Times are in seconds since the start of the run or the build.
 * @typedef {{title: string, start: number, seconds: number, finished: boolean}} WorkerTask
 * @typedef {object} WorkerLane
 * @property {string} name
 * @property {string} runner Empty for the jobs' own machines.
 * @property {number} cpus
 * @property {number} requested
 * @property {number} start
 * @property {number} end
 * @property {string} ending Why the worker was lost or left out.
 * @property {WorkerTask[]} tasks
 * @typedef {ReturnType<typeof timeScale>} TimeScale
 */

/** @param {number} seconds The length of the whole timeline. */
function timeScale(seconds) {
  const total = Math.max(seconds, 0.01);
  /** @param {number} time */
  const percent = (time) => `${(100 * time) / total}%`;
  /** @type {(kind: string, from: number, to: number, title: string) => HTMLElement} */
  const span = (kind, from, to, title) =>
    element(kind, { title, style: { left: percent(from), width: percent(to - from) } });
  return { total, percent, span };
}

/** @param {TimeScale} scale */
function timeAxis({ total, percent }) {
  const units = [
    0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 21600,
    43200,
  ];
  const step = units.find((unit) => total / unit <= 6) ?? Math.ceil(total / 6 / 86400) * 86400;
  const [unit, name] = step >= 3600 ? [3600, "h"] : step >= 60 ? [60, "min"] : [1, "s"];
  const ticks = Array.from({ length: Math.ceil((total * 0.93) / step) }, (_, i) =>
    element("span", { style: { left: percent(i * step) } }, `${number((i * step) / unit)} ${name}`),
  );
  return element("div.lane.axis", { "aria-hidden": true }, element("span"), element("div.track", ticks));
}

/**
 * Puts tasks that ran at the same time into different rows.
 * @param {WorkerTask[]} tasks
 */
function taskRows(tasks) {
  /** @type {WorkerTask[][]} */
  const rows = [];
  for (const task of tasks.toSorted((a, b) => a.start - b.start)) {
    const free = rows.find((row) => row[row.length - 1].start + row[row.length - 1].seconds <= task.start);
    if (free) free.push(task);
    else rows.push([task]);
  }
  return rows;
}

/**
 * @param {TimeScale} scale
 * @param {WorkerLane[]} workers
 */
function workerLanes({ span }, workers) {
  return workers.map((worker) => {
    const rows = taskRows(worker.tasks);
    const bars = rows.map((row, index) =>
      row.map((task) => {
        const title = `${task.title}: ${duration(task.seconds)}${task.finished ? "" : ", not finished"}`;
        const bar = span(task.finished ? "span.task" : "span.task.lost", task.start, task.start + task.seconds, title);
        bar.style.top = `${(100 * index) / rows.length}%`;
        bar.style.height = `${100 / rows.length}%`;
        return bar;
      }),
    );
    const about = worker.runner ? `${countOf(worker.cpus, "CPU")} from ${worker.runner}` : "";
    const held = worker.runner && [
      span("span.wait", worker.requested, worker.start, `Waited ${duration(worker.start - worker.requested)}`),
      span("span.held", worker.start, worker.end, worker.ending || about),
    ];
    return element(
      `div.lane.worker${worker.ending ? ".failure" : ""}`,
      element("span.machine", { title: about }, worker.runner ? `Worker ${worker.name} (${worker.runner})` : worker.name),
      element("div.track", { style: { height: `${Math.min(Math.max(14, rows.length * 5), 128)}px` } }, held, bars),
      element("span.figure", countOf(worker.tasks.filter((task) => task.finished).length, "phase")),
    );
  });
}
