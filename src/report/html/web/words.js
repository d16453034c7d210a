// Formats numbers, durations and sizes in the same way as the terminal output.

const number = (value) => value.toLocaleString("en");
const countOf = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;
const moment = (time) =>
  new Date(time).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });
const shortRef = (ref) => ref.replace(/^refs\/[^/]+\//, "");
const baseName = (path) => path.slice(path.lastIndexOf("/") + 1);

function duration(seconds) {
  if (seconds < 9.95) return `${seconds.toFixed(1)} s`;
  const whole = Math.round(seconds);
  const padded = (value) => String(Math.floor(value) % 60).padStart(2, "0");
  if (whole < 60) return `${whole} s`;
  if (whole < 3600) return `${Math.floor(whole / 60)} min ${padded(whole)} s`;
  return `${Math.floor(whole / 3600)} h ${padded(whole / 60)} min`;
}

function size(bytes) {
  const power = Math.min(Math.floor(Math.log10(Math.max(bytes, 1)) / 3), 4);
  return `${(bytes / 1000 ** power).toFixed(power ? 1 : 0)} ${["B", "kB", "MB", "GB", "TB"][power]}`;
}
