// Renders one log line as DOM nodes, with its colours and highlighted search matches.

const longestShown = 4000;
const mostMarked = 50;

// A very long line is shortened to its start, or to the part around the first match.
function lineNodes(line, pattern) {
  const pieces = ansiPieces(line);
  const plain = pieces.map((piece) => piece.text).join("");
  const matches = [];
  for (const found of pattern ? plain.matchAll(pattern) : []) {
    if (matches.push([found.index, found.index + found[0].length]) === mostMarked) break;
  }
  const first = matches[0]?.[1] > longestShown ? Math.max(matches[0][0] - 200, 0) : 0;
  const last = Math.min(first + longestShown, plain.length);

  const nodes = [];
  let end = 0;
  for (const { text, look } of pieces) {
    let at = Math.max(end, first);
    end += text.length;
    const stop = Math.min(end, last);
    if (at >= stop) continue;
    const parts = [];
    for (const match of matches) {
      const [from, to] = [Math.max(match[0], at), Math.min(match[1], stop)];
      if (from >= to) continue;
      parts.push(plain.slice(at, from), element("mark", plain.slice(from, to)));
      at = to;
    }
    parts.push(plain.slice(at, stop));
    nodes.push(look ? element("span", { style: styleOf(look) }, parts) : parts);
  }
  const omitted = (count) => count > 0 && element("span.omitted", `… ${countOf(count, "character")} …`);
  return [omitted(first), nodes, omitted(plain.length - last)];
}
