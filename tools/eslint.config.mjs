// The settings of eslint. `./dev lint` installs its packages in build/node.
import { createRequire } from "node:module";

const require = createRequire(new URL("../build/node/", import.meta.url));
const globals = require("globals");

export default [
  require("@eslint/js").configs.recommended,
  { files: ["**/*.mjs", "**/*.cjs"], languageOptions: { globals: globals.node } },
  // These drive a browser, and have functions that run in its pages.
  { files: ["**/*.cjs"], languageOptions: { globals: globals.browser } },
  {
    // The build joins the report's files into one script, so each uses the top-level names of the others.
    files: ["src/report/**/*.js"],
    languageOptions: { sourceType: "script" },
    rules: { "no-undef": "off", "no-unused-vars": ["error", { vars: "local" }] },
  },
];
