// The model of a cell's log: its lines, and the folds that hide some of them. To limit memory use, only a few
// blocks are decompressed at a time. Lines count from 0. A row is a line that is not hidden.

// Binary search: returns the index of the last item that passes the test, or -1. The items that pass must
// come first.
function lastPassing(items, passes) {
  let [low, high] = [-1, items.length - 1];
  while (low < high) {
    const middle = (low + high + 1) >> 1;
    if (passes(items[middle])) low = middle;
    else high = middle - 1;
  }
  return low;
}

const mostUnpacked = 12;
const unpackedBlocks = new Map(); // The most recently used block comes last.

function linesOfBlock(index) {
  const lines = unpackedBlocks.get(index) ?? unpack(index).then((text) => text.split("\n"));
  unpackedBlocks.delete(index);
  unpackedBlocks.set(index, lines);
  if (unpackedBlocks.size > mostUnpacked) unpackedBlocks.delete(unpackedBlocks.keys().next().value);
  return lines;
}

class Log {
  // `blocks` are { line, text }. `folds` are { line, end }, in order. A closed fold shows only its first
  // line.
  constructor({ lines, blocks, folds }) {
    Object.assign(this, { lines, blocks, folds });
    this.foldAt = new Map(folds.map((fold) => [fold.line, fold]));
    for (const fold of folds) fold.open = lines <= 40 || !["success", undefined].includes(fold.result);
    this.layOut();
  }

  async text(line) {
    const block = this.blocks[lastPassing(this.blocks, (one) => one.line <= line)];
    return (await linesOfBlock(block.text))[line - block.line];
  }

  // Computes the ranges of visible lines.
  layOut() {
    let last = { line: 0, row: 0 };
    this.stretches = [last];
    for (const { line, end, open } of this.folds) {
      if (open || line < last.line) continue;
      last = { line: end, row: last.row + line + 1 - last.line };
      this.stretches.push(last);
    }
    this.rows = last.row + this.lines - last.line;
  }

  lineOf(row) {
    const stretch = this.stretches[lastPassing(this.stretches, (one) => one.row <= row)];
    return stretch.line + row - stretch.row;
  }

  // For a hidden line, returns the row of the fold that hides it.
  rowOf(line) {
    const index = lastPassing(this.stretches, (one) => one.line <= line);
    const stretch = this.stretches[index];
    return Math.min(stretch.row + line - stretch.line, (this.stretches[index + 1]?.row ?? this.rows) - 1);
  }

  // Returns the folds that contain the line, outermost first.
  foldsAround(line) {
    return this.folds.filter((fold) => fold.line <= line && line < fold.end);
  }

  setOpen(folds, open) {
    for (const fold of folds) fold.open = open;
    this.layOut();
  }
}
