// The action's main step: installs wheelmill, and turns on the compile cache for the rest of the job.
import fs from "node:fs";
import path from "node:path";
import { install } from "./install.mjs";
import { enableForLaterSteps } from "./preload.mjs";
import { command, input, isWindows, runStage, save, variable } from "./runner.mjs";
import { startServer } from "./server.mjs";

/** On Windows, CMake records the paths of wheelmill's programs, and a later job may restore its build directory. */
function makeDirectory() {
  const usual = path.join(variable("RUNNER_TEMP"), "wheelmill-action");
  if (!isWindows || fs.existsSync(usual)) return fs.mkdtempSync(path.join(variable("RUNNER_TEMP"), "wheelmill-"));
  fs.mkdirSync(usual);
  return usual;
}

await runStage(async () => {
  if (input("token")) command("add-mask", input("token"));
  if (!["linux x64", "linux arm64", "win32 x64"].includes(`${process.platform} ${process.arch}`)) {
    return console.log(
      "wheelmill has a compile cache only for Linux on x86-64 and Arm, and for Windows on x86-64, so this step does nothing.",
    );
  }
  if (variable("WHEELMILL_LAUNCHER")) {
    return console.log("wheelmill's compile cache is already on in this job, so this step does nothing.");
  }
  // The runner also mounts this directory into the containers of Docker actions, and translates its path.
  const directory = makeDirectory();
  fs.chmodSync(directory, 0o755);
  await install(directory);
  const { pid, environment } = await startServer(directory);
  save("GITHUB_STATE", { directory, pid: String(pid) });
  enableForLaterSteps(directory, environment);
  console.log("wheelmill's compile cache is on for the later steps of this job.");
});
