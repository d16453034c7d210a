// Starts and stops `wheelmill cache serve`, which runs in the background for the rest of the job.
//
// Only that process has the store's credentials. It uploads each file as soon as it is compiled, so the work
// survives even if the post step never runs.
import { spawn } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { serverProgram } from "./install.mjs";
import { InputError, input, isWindows, variable } from "./runner.mjs";

/**
 * @typedef {object} Summary
 * @property {number} compiles
 * @property {string} summary
 * @property {string | null} warning
 */

/** @param {string} directory */
const filesOf = (directory) => ({
  served: path.join(directory, "cache"),
  environment: path.join(directory, "cache/environment.json"),
  summary: path.join(directory, "cache/summary.json"),
  stop: path.join(directory, "cache/stop"),
  log: path.join(directory, "log"),
});

/**
 * @param {string} directory Has wheelmill's programs.
 * @returns {Promise<{pid: number, environment: Record<string, string>}>}
 */
export async function startServer(directory) {
  const files = filesOf(directory);
  const chosen = {
    WHEELMILL_REMOTE: input("remote"),
    WHEELMILL_REMOTE_TOKEN: input("token"),
    WHEELMILL_REMOTE_SCOPE: input("scope"),
    WHEELMILL_REMOTE_MODE: input("mode"),
  };
  const given = Object.entries(chosen).filter(([, value]) => value);
  const log = fs.openSync(files.log, "w");
  const server = spawn(path.join(directory, serverProgram), [...(isWindows ? [] : ["cache", "serve"]), files.served], {
    cwd: "/",
    env: { ...process.env, WHEELMILL_REMOTE: variable("WHEELMILL_REMOTE") || "github", ...Object.fromEntries(given) },
    stdio: ["ignore", log, log],
    detached: true,
    windowsHide: true,
  });
  /** @type {Error | undefined} */
  let failure;
  server.on("error", (error) => (failure = isWindows ? error : new Error(`it needs glibc 2.28 or later: ${error.message}`)));
  server.on("exit", (status) => {
    const message = fs.readFileSync(files.log, "utf8").trim().replace(/^error: /, "");
    failure = status === 2 && given.length > 0 ? new InputError(message) : new Error(message || "it crashed");
  });
  while (!fs.existsSync(files.environment)) {
    if (failure) throw failure;
    await sleep(10);
  }
  server.unref();
  return { pid: server.pid ?? 0, environment: JSON.parse(fs.readFileSync(files.environment, "utf8")) };
}

/**
 * Waits for the server's uploads.
 * @param {string} directory
 * @param {number} pid
 * @returns {Promise<Summary>}
 */
export async function stopServer(directory, pid) {
  const files = filesOf(directory);
  // The number alone would also match a zombie, or a new process that has got the same number.
  const isRunning = () => {
    try {
      if (isWindows) return !fs.existsSync(files.summary) && process.kill(pid, 0);
      return fs.readFileSync(`/proc/${pid}/cmdline`, "utf8").includes(files.served);
    } catch {
      return false;
    }
  };
  if (isRunning() && isWindows) fs.writeFileSync(files.stop, "");
  if (isRunning() && !isWindows) process.kill(pid, "SIGTERM");
  while (isRunning()) await sleep(20);
  if (!fs.existsSync(files.summary)) throw new Error("its background process was killed, or its files were removed");
  return JSON.parse(fs.readFileSync(files.summary, "utf8"));
}
