// Makes the later steps of the job send their compiler calls to the cache. On Linux they preload a library for it.
import fs from "node:fs";
import path from "node:path";
import { addToPath, isWindows, save, variable } from "./runner.mjs";

/**
 * In a `container:` job, the runner starts each step with `docker exec`, and gives that command the step's
 * variables too. Outside the container the library has another path, so LD_PRELOAD would put a loader error
 * into each step's log. But the runner finds a step's shell through PATH, so a wrapper can set the variable.
 * @param {string} directory
 */
function wrapShells(directory) {
  const wrappers = path.join(directory, "shells");
  fs.mkdirSync(wrappers);
  for (const shell of ["sh", "bash"]) {
    fs.copyFileSync(new URL("shell_wrapper.sh", import.meta.url), path.join(wrappers, shell));
    fs.chmodSync(path.join(wrappers, shell), 0o755);
  }
  addToPath(wrappers);
}

/**
 * @param {string} directory Has wheelmill's programs.
 * @param {Record<string, string>} environment The variables that turn on the cache.
 */
export function enableForLaterSteps(directory, environment) {
  const { PATH: ninjaDirectory, ...exported } = environment;
  if (ninjaDirectory) addToPath(ninjaDirectory);
  // The runner mounts its work directory at /__w in a job's container.
  if (variable("RUNNER_TEMP").startsWith("/__w/")) {
    delete exported.LD_PRELOAD;
    wrapShells(directory);
  }
  save("GITHUB_ENV", exported);
  if (!isWindows) addToPath(path.join(directory, "bin"));
}
