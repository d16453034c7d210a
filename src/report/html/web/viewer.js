// Displays a Log with a cursor. It creates elements only for the visible rows, so that very long logs stay
// fast.

const rowHeight = 20; // Must match logs.css.
// Browsers limit the height of an element. For a taller log, the scroll position is scaled.
const tallestExtent = 8_000_000;

class Viewer {
  #box = find("#viewer");
  #extent = find("#extent");
  #rows = find("#rows");
  // The row elements, by line. Rows that stay visible are reused, so that selected text stays selected.
  #made = new Map();
  #top = 0; // The scroll position in pixels, before scaling.
  #scrolledTo = 0;
  #drawings = 0;
  #pattern = null;
  log = new Log({ lines: 0, blocks: [], folds: [] });
  cursor = 0;

  constructor(onChange) {
    this.onChange = onChange;
    const box = this.#box;
    box.onscroll = () => {
      if (box.scrollTop === this.#scrolledTo) return;
      this.#scrolledTo = box.scrollTop;
      this.#top = box.scrollTop * this.#scale();
      this.#draw();
    };
    box.addEventListener("wheel", (event) => this.#turnWheel(event), { passive: false });
    box.onkeydown = (event) => this.#press(event);
    box.onclick = (event) => {
      const line = event.target.closest(".row")?.dataset.number - 1;
      if (Number.isNaN(line) || !getSelection().isCollapsed) return;
      this.cursor = line;
      if (this.log.foldAt.has(line)) this.#toggle();
      else this.#follow();
    };
    new ResizeObserver(() => this.#scrollTo(this.#top)).observe(box);
  }

  open(log) {
    this.log = log;
    this.cursor = this.#top = this.#box.scrollLeft = 0;
    this.#made.clear();
    this.#extent.style.minWidth = "";
    this.#box.style.setProperty("--digits", String(log.lines).length);
    this.#follow();
  }

  highlight(pattern) {
    this.#pattern = pattern;
    this.#made.clear();
    this.#draw();
  }

  // Opens the folds that hide the line, and scrolls to the line and its first match.
  async goTo(line) {
    this.cursor = Math.max(Math.min(line, this.log.lines - 1), 0);
    this.log.setOpen(this.log.foldsAround(this.cursor), true);
    const top = this.log.rowOf(this.cursor) * rowHeight;
    const height = this.#box.clientHeight;
    if (top < this.#top || top + rowHeight > this.#top + height)
      this.#top = top - Math.round(height / 3 / rowHeight) * rowHeight;
    await this.#follow();
    const match = this.#made.get(this.cursor)?.querySelector("mark");
    const width = this.#box.clientWidth;
    this.#box.scrollLeft =
      match && match.offsetLeft + match.offsetWidth > width ? match.offsetLeft - width / 3 : 0;
  }

  setOpen(folds, open) {
    this.log.setOpen(folds, open);
    this.cursor = this.log.lines && this.log.lineOf(this.log.rowOf(this.cursor));
    this.#follow();
  }

  #toggle() {
    const fold = this.log.foldsAround(this.cursor).at(-1);
    if (fold) this.setOpen([fold], !fold.open);
  }

  #press(event) {
    if (event.altKey || event.metaKey || !this.log.lines) return;
    const page = Math.max(Math.floor(this.#box.clientHeight / rowHeight) - 1, 1);
    const move = { ArrowUp: -1, ArrowDown: 1, PageUp: -page, PageDown: page, Home: -Infinity, End: Infinity }[
      event.key
    ];
    if (move) {
      this.cursor = this.log.lineOf(
        Math.max(Math.min(this.log.rowOf(this.cursor) + move, this.log.rows - 1), 0),
      );
      this.#follow();
    } else if (event.key === "Enter" || event.key === " ") {
      this.#toggle();
    } else {
      return;
    }
    event.preventDefault();
  }

  // Handles the mouse wheel directly, because with a scaled scroll position one notch would skip lines.
  #turnWheel(event) {
    if (
      this.#scale() === 1 ||
      event.ctrlKey ||
      event.shiftKey ||
      Math.abs(event.deltaX) > Math.abs(event.deltaY)
    )
      return;
    event.preventDefault();
    this.#scrollTo(this.#top + event.deltaY * [1, rowHeight, this.#box.clientHeight][event.deltaMode]);
  }

  #scale() {
    const [whole, seen] = [this.log.rows * rowHeight, this.#box.clientHeight];
    return whole > tallestExtent ? (whole - seen) / (tallestExtent - seen) : 1;
  }

  // Scrolls just enough to keep the cursor visible.
  #follow() {
    const top = this.log.rowOf(this.cursor) * rowHeight;
    this.onChange();
    return this.#scrollTo(Math.min(Math.max(this.#top, top + rowHeight - this.#box.clientHeight), top));
  }

  #scrollTo(top) {
    const whole = this.log.rows * rowHeight;
    this.#extent.style.height = `${Math.min(whole, tallestExtent)}px`;
    this.#rows.style.height = `${Math.min(whole, this.#box.clientHeight)}px`;
    this.#top = Math.max(Math.min(top, whole - this.#box.clientHeight), 0);
    this.#box.scrollTop = this.#top / this.#scale();
    this.#scrolledTo = this.#box.scrollTop;
    return this.#draw();
  }

  async #draw() {
    const drawing = ++this.#drawings;
    const first = Math.floor(this.#top / rowHeight);
    const end = Math.min(Math.ceil((this.#top + this.#box.clientHeight) / rowHeight), this.log.rows);
    const lines = Array.from({ length: Math.max(end - first, 0) }, (_, i) => this.log.lineOf(first + i));
    const rows = await Promise.all(lines.map((line) => this.#made.get(line) ?? this.#makeRow(line)));
    if (drawing !== this.#drawings) return;

    this.#made = new Map(lines.map((line, i) => [line, rows[i]]));
    for (const row of [...this.#rows.children]) if (!rows.includes(row)) row.remove();
    rows.forEach((row, i) => {
      if (this.#rows.children[i] !== row) this.#rows.insertBefore(row, this.#rows.children[i] ?? null);
      row.style.marginTop = i === 0 ? `${first * rowHeight - this.#top}px` : "";
      row.ariaSelected = lines[i] === this.cursor;
      if (row.matches(".fold")) row.ariaExpanded = this.log.foldAt.get(lines[i]).open;
    });
    this.#box.setAttribute("aria-activedescendant", `line-${this.cursor + 1}`);
    // Never reduce the width, or the view would jump sideways when a long line scrolls out of it.
    if (this.#rows.offsetWidth > this.#box.clientWidth)
      this.#extent.style.minWidth = `${this.#rows.offsetWidth}px`;
  }

  async #makeRow(line) {
    const fold = this.log.foldAt.get(line);
    const text = fold?.name ?? (await this.log.text(line));
    const level = text.match(/^(error|warning): /)?.[1];
    const kind = !fold
      ? level
        ? `.${level}`
        : ""
      : `${fold.result ? ".step" : ""}${fold.end > line + 1 ? ".fold" : ""}`;
    return element(
      `div.row${kind}`,
      { id: `line-${line + 1}`, role: "treeitem", "data-number": line + 1 },
      fold?.result && mark(fold.result),
      element("span.text", lineNodes(text, this.#pattern)),
      fold?.seconds > 0 && element("span.took", duration(fold.seconds)),
    );
  }
}
