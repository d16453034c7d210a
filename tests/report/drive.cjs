// usage: drive.cjs CHROMIUM
//
// Reads one Playwright call from each input line, such as ["keyboard.press", "End"], and prints one line with
// its result. The call "trouble" returns the errors, dialogs and requests for other files since the last such
// call.
const { createInterface } = require("node:readline");
const { chromium } = require("playwright-core");

async function main() {
  const browser = await chromium.launch({
    executablePath: process.argv[2],
    args: ["--disable-gpu", "--disable-quic"],
  });
  const context = await browser.newContext();
  context.setDefaultTimeout(30_000);
  const page = await context.newPage();
  const trouble = [];
  page.on("pageerror", (error) => trouble.push(`error: ${error.stack}`));
  page.on("console", (message) => message.type() === "error" && trouble.push(`console: ${message.text()}`));
  page.on("dialog", (dialog) => trouble.push(`dialog: ${dialog.message()}`) && dialog.dismiss());
  page.on("request", (request) => request.isNavigationRequest() || trouble.push(`request: ${request.url()}`));

  const own = {
    trouble: () => trouble.splice(0),
    async download(selector, path) {
      const [download] = await Promise.all([page.waitForEvent("download"), page.click(selector)]);
      await download.saveAs(path);
    },
  };
  for await (const line of createInterface({ input: process.stdin })) {
    const [name, ...values] = JSON.parse(line);
    const path = name.split(".");
    const owner = name in own ? own : path.slice(0, -1).reduce((object, key) => object[key], page);
    try {
      const value = await owner[path.at(-1)](...values);
      console.log(
        JSON.stringify({ value: /^(goto|goBack|waitFor|screenshot)/.test(name) ? null : (value ?? null) }),
      );
    } catch (error) {
      console.log(JSON.stringify({ error: error.message }));
    }
  }
  await browser.close();
}

main();
