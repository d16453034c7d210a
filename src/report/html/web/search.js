// Finds the lines in all logs that contain a text. The search ignores case and colour codes.

class Search {
  done = false;
  cancelled = false;
  total = 0;

  constructor(query, logs) {
    this.pattern = new RegExp(query.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"), "gi");
    this.logs = logs;
    this.lines = logs.map(() => []); // The matching lines of each cell, in order.
  }

  // Starts at the cell `first` and wraps around. Only the current block and the next one are decompressed.
  async run(first, onProgress) {
    const order = this.logs.map((_, i) => (first + i) % this.logs.length);
    const blocks = order.flatMap((cell) => this.logs[cell].blocks.map((block) => ({ cell, ...block })));
    let coming = blocks.length && unpack(blocks[0].text);
    let rested = performance.now();
    for (const [i, { cell, line }] of blocks.entries()) {
      const text = await coming;
      if (this.cancelled) return;
      coming = blocks[i + 1] && unpack(blocks[i + 1].text);
      const hadNone = this.total === 0;
      this.#scan(withoutEscapes(text), line, this.lines[cell]);
      if (performance.now() - rested < 50 && !(hadNone && this.total)) continue;
      onProgress();
      await new Promise((resolve) => setTimeout(resolve));
      rested = performance.now();
    }
    this.done = true;
    if (!this.cancelled) onProgress();
  }

  #scan(text, firstLine, found) {
    const pattern = new RegExp(this.pattern);
    let line = firstLine;
    let end = text.indexOf("\n");
    for (let match; (match = pattern.exec(text)); pattern.lastIndex = end + 1) {
      for (; end < match.index; line++) end = text.indexOf("\n", end + 1);
      found.push(line);
      this.total++;
    }
  }

  // Returns the nearest match after (direction 1) or before (-1) a position, as [cell, line]. At least one
  // match must exist.
  neighbour(cell, line, direction) {
    const own = this.lines[cell];
    const near =
      direction > 0 ? lastPassing(own, (one) => one <= line) + 1 : lastPassing(own, (one) => one < line);
    if (near in own) return [cell, own[near]];
    do cell = (cell + direction + this.lines.length) % this.lines.length;
    while (!this.lines[cell].length);
    return [cell, this.lines[cell].at(direction > 0 ? 0 : -1)];
  }

  // Returns the number of the match at this position, counting from 1, or 0 if the line does not match.
  rank(cell, line) {
    const index = lastPassing(this.lines[cell], (one) => one <= line);
    if (this.lines[cell][index] !== line) return 0;
    return this.lines.slice(0, cell).reduce((sum, lines) => sum + lines.length, index + 1);
  }
}
