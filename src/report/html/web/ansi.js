// Handles terminal escape sequences in logs. Colours and emphasis are shown, and all other sequences are
// dropped.

// No match extends past the end of its line, so removing matches does not change line numbers.
const escapes =
  // eslint-disable-next-line no-control-regex
  /\x1b(?:\[([0-?]*)[ -/]*([@-~])?|\][^\x07\x1b\n]*(?:\x07|\x1b\\)?|[ -/]*[0-~]?)|[\x00-\x08\x0b-\x1a\x1c-\x1f\x7f]/g;
const withoutEscapes = (text) => text.replace(escapes, "");

function paletteColour(index) {
  if (index < 16) return `var(--ansi-${index % 8})`;
  if (index > 231)
    return `rgb(${Array(3)
      .fill(index * 10 - 2312)
      .join(" ")})`;
  const levels = [36, 6, 1].map((unit) => Math.floor((index - 16) / unit) % 6);
  return `rgb(${levels.map((level) => level && 55 + 40 * level).join(" ")})`;
}

const emphases = {
  1: { bold: true },
  2: { faint: true },
  3: { italic: true },
  4: { underline: true },
  7: { inverse: true },
  22: { bold: false, faint: false },
  23: { italic: false },
  24: { underline: false },
  27: { inverse: false },
  39: { ink: null },
  49: { paper: null },
};

// Returns the text style after the sequence "ESC [ PARAMETERS m".
function nextLook(previous, parameters) {
  let look = { ...previous };
  const codes = parameters.split(";");
  for (let i = 0; i < codes.length; i++) {
    const [code, ...own] = codes[i].split(":").map(Number);
    if (code === 0) {
      look = {};
    } else if (code === 38 || code === 48 || code === 58) {
      const values = own.length ? own : codes.splice(i + 1, codes[i + 1] === "5" ? 2 : 4).map(Number);
      const colour = values[0] === 5 ? paletteColour(values[1]) : `rgb(${values.slice(-3).join(" ")})`;
      if (code !== 58) look[code === 38 ? "ink" : "paper"] = colour;
    } else if (/^[39][0-7]$/.test(code)) {
      look.ink = paletteColour(code % 10);
    } else if (/^(4|10)[0-7]$/.test(code)) {
      look.paper = paletteColour(code % 10);
    } else {
      Object.assign(look, emphases[code]);
    }
  }
  return look;
}

// The log's colours were chosen for an unknown terminal background. Their lightness is limited, so that they
// are readable on this page.
function styleOf({ bold, faint, italic, underline, inverse, ink, paper }) {
  const tint = inverse ? (ink ?? "var(--text)") : paper;
  const readable = `light-dark(oklch(from ${ink} min(l, 0.52) c h), oklch(from ${ink} max(l, 0.72) c h))`;
  return {
    color: !ink || inverse ? "" : ink.startsWith("var") ? ink : readable,
    backgroundColor: tint ? `color-mix(in srgb, ${tint} 25%, transparent)` : "",
    fontWeight: bold ? "bold" : "",
    fontStyle: italic ? "italic" : "",
    textDecoration: underline ? "underline" : "",
    opacity: faint ? 0.75 : "",
  };
}

// Splits a line into pieces that each have one style: [{ text, look }].
function ansiPieces(line) {
  const pieces = [];
  let look = null;
  let done = 0;
  for (const found of line.matchAll(escapes)) {
    if (found.index > done) pieces.push({ text: line.slice(done, found.index), look });
    if (found[2] === "m") look = nextLook(look, found[1]);
    done = found.index + found[0].length;
  }
  pieces.push({ text: line.slice(done), look });
  return pieces;
}
