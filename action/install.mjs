// Puts wheelmill's programs into a directory, from a release or from the input `path`.
import { createHash } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { InputError, input, isWindows, variable } from "./runner.mjs";
import { filesIn } from "./zip.mjs";

/** The program that serves the cache. The wheel for Linux on x86-64 has the programs for Windows too. */
export const serverProgram = isWindows ? "libexec/wheelmill/windows-x86_64/wheelmill-cache.exe" : "bin/wheelmill";

/** @param {Buffer} bytes */
function sha256(bytes) {
  return createHash("sha256").update(bytes).digest("hex");
}

/** @param {string} url */
async function download(url) {
  for (let attempt = 1; ; ++attempt) {
    let problem;
    try {
      const response = await fetch(url, { signal: AbortSignal.timeout(60_000) });
      if (response.ok) return Buffer.from(await response.arrayBuffer());
      problem = `HTTP status ${response.status}`;
      if (response.status === 404) attempt = Infinity;
    } catch (error) {
      problem = String(error instanceof Error ? (error.cause ?? error.message) : error);
    }
    if (attempt >= 3) throw new Error(`cannot download ${url}: ${problem}`);
    await sleep(1000 * attempt);
  }
}

/** Downloads this machine's wheel from the release that has the version of this copy of the action. */
async function downloadWheel() {
  const repository = variable("GITHUB_ACTION_REPOSITORY");
  if (!repository) throw new InputError("a local copy of the action has no release, so it needs the input `path`");
  const project = fs.readFileSync(new URL("../CMakeLists.txt", import.meta.url), "utf8");
  const version = /project\(wheelmill VERSION ([\d.]+)/.exec(project)?.[1];
  const release = `${variable("GITHUB_SERVER_URL")}/${repository}/releases/download/v${version}`;

  const architecture = process.arch === "arm64" ? "aarch64" : "x86_64";
  const sums = (await download(`${release}/SHA256SUMS`)).toString();
  const listed = new RegExp(`^([0-9a-f]{64}) [ *]([\\w.-]+_${architecture}\\.whl)\\s*$`, "m").exec(sums);
  if (!listed) throw new Error(`the release v${version} of ${repository} has no wheel for ${architecture}`);
  const wheel = await download(`${release}/${listed[2]}`);
  if (sha256(wheel) !== listed[1]) throw new Error(`${listed[2]} does not match the release's SHA256SUMS`);
  return wheel;
}

/**
 * @param {Buffer} wheel
 * @param {string} target
 */
function unpackWheel(wheel, target) {
  const allowed = input("sha256").toLowerCase();
  if (allowed && !allowed.split(/\s+/).includes(sha256(wheel))) {
    throw new InputError(`the wheel's SHA-256 is ${sha256(wheel)}, which the input \`sha256\` does not list`);
  }
  for (const file of filesIn(wheel)) {
    const name = /^wheelmill-[^/]+\.data\/data\/((?:bin|libexec)\/.+)/.exec(path.posix.normalize(file.name))?.[1];
    if (!name) continue;
    fs.mkdirSync(path.dirname(path.join(target, name)), { recursive: true });
    fs.writeFileSync(path.join(target, name), file.read(), { mode: 0o755 });
  }
}

/**
 * The programs are always copied, because a later step may clean the directory that they came from.
 * @param {string} target
 */
export async function install(target) {
  const given = input("path");
  const status = given ? fs.statSync(given, { throwIfNoEntry: false }) : undefined;
  if (!given) {
    unpackWheel(await downloadWheel(), target);
  } else if (status?.isFile() && given.endsWith(".whl")) {
    unpackWheel(fs.readFileSync(given), target);
  } else if (input("sha256")) {
    throw new InputError(`the input \`sha256\` can check only a wheel, and ${given} is not one`);
  } else if (fs.existsSync(path.join(given, serverProgram))) {
    for (const part of isWindows ? [path.dirname(serverProgram)] : [serverProgram, "libexec/wheelmill"]) {
      fs.cpSync(path.join(given, part), path.join(target, part), { recursive: true, dereference: true });
    }
  }
  if (!fs.existsSync(path.join(target, serverProgram))) {
    throw new InputError(`${given} is neither a wheel of wheelmill nor a directory with ${serverProgram}`);
  }
}
