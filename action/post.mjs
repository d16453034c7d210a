// The action's post step: waits for the last uploads, and writes the job's summary.
import { appendFileSync } from "node:fs";
import { command, isWindows, runStage, variable } from "./runner.mjs";
import { stopServer } from "./server.mjs";

const noCompiles =
  "  No compile finished. If the build did compile files: the action's step must come before it, and the cache\n" +
  (isWindows
    ? "  reaches only nvcc under torch's ninja build, or under CMake's Ninja and Makefile generators.\n"
    : "  does not reach a build under `docker build` or sudo, or one that clears its environment variables.\n");

await runStage(async () => {
  const directory = variable("STATE_directory");
  if (!directory) return;
  const { compiles, summary, warning } = await stopServer(directory, Number(variable("STATE_pid")));
  const text = summary + (compiles === 0 ? noCompiles : "");
  console.log(text.trimEnd());
  if (warning) command("warning", `wheelmill: ${warning}`);
  // An indented block is shown as plain text, whatever the names of the files are.
  const lines = [...text.trimEnd().split(/[\r\n]+/), ...(warning ? [`  warning: ${warning}`] : [])];
  const block = lines.map((line) => `    ${line}\n`).join("");
  appendFileSync(variable("GITHUB_STEP_SUMMARY"), `### Compile cache\n\n${block}`);
});
