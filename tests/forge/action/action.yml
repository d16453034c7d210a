name: script
description: Runs its input as the body of an async function, with the toolkit's packages at hand.
inputs:
  script: {description: JavaScript, required: true}
runs: {using: node20, main: main.mjs}
