// The action's post step: waits for the last uploads, and writes the job's summary.
import { appendFileSync } from "node:fs";
import { command, runStage, variable } from "./runner.mjs";
import { stopServer } from "./server.mjs";

const noCompiles =
  "  No compiler call was seen. The action's step must come before the build, and the cache does not reach a\n" +
  "  build under `docker build` or sudo, or one that clears its environment variables.\n";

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
