// usage: choose.cjs PAGE [FIELD=VALUE]...
// Opens the wheel picker, makes the choices in order, and prints what the page shows.
const { readFileSync } = require("node:fs");
const { JSDOM } = require("jsdom");

const [page, ...choices] = process.argv.slice(2);
const options = { url: "https://example.org/wheels/", runScripts: "dangerously" };
const { document, Event } = new JSDOM(readFileSync(page), options).window;
for (const [id, value] of choices.map((choice) => choice.split("="))) {
  Object.assign(document.getElementById(id), { value }).dispatchEvent(new Event("change"));
}
const shown = { command: document.getElementById("command").textContent };
for (const select of document.querySelectorAll("label:not([hidden]) select")) {
  shown[select.id] = [...select.options].map((option) => option.value);
}
console.log(JSON.stringify(shown));
