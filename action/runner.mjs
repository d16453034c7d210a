// Talks to GitHub's runner through its environment variables, files and workflow commands.
import { randomUUID } from "node:crypto";
import { appendFileSync } from "node:fs";

/** A mistake in the step's inputs. It fails the step, and any other error is only a warning. */
export class InputError extends Error {}

export const isWindows = process.platform === "win32";

/** @param {string} name */
export function variable(name) {
  return (process.env[name] ?? "").trim();
}

/** @param {string} name */
export function input(name) {
  return variable(`INPUT_${name.toUpperCase()}`);
}

/**
 * @param {"notice" | "warning" | "error" | "add-mask"} name
 * @param {string} text
 */
export function command(name, text) {
  console.log(`::${name}::${text.replace(/[%\r\n]/g, encodeURIComponent)}`);
}

/**
 * @param {"GITHUB_ENV" | "GITHUB_STATE"} file
 * @param {Record<string, string>} values
 */
export function save(file, values) {
  const end = randomUUID();
  for (const [name, value] of Object.entries(values)) {
    appendFileSync(variable(file), `${name}<<${end}\n${value}\n${end}\n`);
  }
}

/** @param {string} directory */
export function addToPath(directory) {
  appendFileSync(variable("GITHUB_PATH"), `${directory}\n`);
}

/** @param {() => Promise<void>} stage */
export async function runStage(stage) {
  try {
    await stage();
  } catch (error) {
    const message = error instanceof Error ? error.message : String(error);
    if (error instanceof InputError) {
      command("error", `wheelmill: ${message}`);
      process.exitCode = 1;
    } else {
      command("warning", `wheelmill: the compile cache does not work in this job: ${message}`);
    }
  }
}
