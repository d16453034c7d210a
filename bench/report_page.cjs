// usage: report_page.cjs CHROMIUM report|pre URL NEEDLE
//
// Opens the page at its last line, which contains NEEDLE, and searches for NEEDLE. Prints the times and the
// peak memory.
const { readFileSync } = require("node:fs");
const { chromium } = require("playwright-core");

const [program, kind, url, needle] = process.argv.slice(2);
const painted = (page) =>
  page.evaluate(() => new Promise((done) => requestAnimationFrame(() => setTimeout(done))));
const shows = (page, selector, text) =>
  page.waitForFunction(
    ([selector, text]) => document.querySelector(selector).textContent.includes(text),
    [selector, text],
  );

const contestants = {
  report: {
    async open(page) {
      await page.goto(url);
      await shows(page, "#rows", needle);
    },
    async search(page) {
      await page.fill("#query", needle);
      await page.keyboard.press("Enter");
      await shows(page, "#found", "1 of 1 line");
    },
  },
  pre: {
    async open(page) {
      await page.goto(url);
      await page.evaluate(() => scrollTo(0, document.body.scrollHeight));
    },
    async search(page) {
      if (!(await page.evaluate((text) => window.find(text), needle))) throw new Error("it was not found");
    },
  },
};

async function main() {
  const browser = await chromium.launch({
    executablePath: program,
    args: ["--disable-gpu", "--disable-quic"],
  });
  const page = await browser.newPage();
  page.setDefaultTimeout(0);
  const result = {};
  for (const [name, work] of Object.entries(contestants[kind])) {
    const start = performance.now();
    await work(page);
    await painted(page);
    result[name] = (performance.now() - start) / 1000;
  }
  const { processInfo } = await (await browser.newBrowserCDPSession()).send("SystemInfo.getProcessInfo");
  const peakOf = ({ id }) => readFileSync(`/proc/${id}/status`, "utf8").match(/VmHWM:\s+(\d+)/)[1] * 1024;
  result.memory = Math.max(...processInfo.filter(({ type }) => type === "renderer").map(peakOf)) / 1e6;
  console.log(JSON.stringify(result));
  await browser.close();
}

main();
