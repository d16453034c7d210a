// The log view: the list of cells, the search box and the buttons around the Viewer.

class LogsView {
  #logs = cells.map((cell) => new Log(cell.log));
  #links = cells.map(cellLink);
  #counts = this.#links.map((link) => link.appendChild(element("span.count")));
  #viewer = new Viewer(() => this.#describe());
  #search = null;
  #typing = 0;
  cell = null;

  constructor() {
    find("#cells").append(...this.#links);
    const query = find("#query");
    query.oninput = () => {
      clearTimeout(this.#typing);
      this.#typing = setTimeout(() => this.#startSearch(), 150);
    };
    query.onkeydown = (event) => {
      if (event.key === "Enter" && this.#typing) this.#startSearch();
      else if (event.key === "Enter") this.stepMatch(event.shiftKey ? -1 : 1);
      else if (event.key === "Escape") find("#viewer").focus();
      else return;
      event.preventDefault();
    };
    find("#previous").onclick = () => this.stepMatch(-1);
    find("#next").onclick = () => this.stepMatch(1);
    find("#fold").onclick = () => this.#viewer.setOpen(this.#viewer.log.folds, this.#hidesLines());
    find("#save").onclick = () => this.#save();
  }

  // If no line is given, the log opens at the cell's first search match, or where the cell failed.
  show(cell, line) {
    if (cell !== this.cell) {
      this.#links[this.cell?.index]?.removeAttribute("aria-current");
      this.cell = cell;
      this.#links[cell.index].ariaCurrent = "true";
      this.#links[cell.index].scrollIntoView({ block: "nearest", inline: "nearest" });
      find("#log-title").replaceChildren(mark(cell.result), element("span", cell.name));
      find("#log-note").textContent = !cell.kept_from
        ? cell.log.lines
          ? ""
          : "This cell has no log."
        : `This cell was kept from run ${cell.kept_from}, ${cell.log.is_earlier ? "and this is its log from that run" : "whose logs are gone"}.`;
      this.#viewer.open(this.#logs[cell.index]);
      const stopped = cell.start !== null && cell.result !== "success";
      line ??= this.#search?.lines[cell.index][0] ?? cell.error?.line ?? (stopped ? Infinity : null);
    }
    if (line !== null) this.#viewer.goTo(line);
  }

  stepCell(direction) {
    this.#move(cells.at((this.cell.index + direction) % cells.length), null);
  }

  stepMatch(direction, from = this.#viewer.cursor) {
    if (!this.#search?.total) return;
    const [cell, line] = this.#search.neighbour(this.cell.index, from, direction);
    this.#move(cells[cell], line);
  }

  #move(cell, line) {
    this.show(cell, line);
    history.replaceState(null, "", logAddress(cell, line ?? -1));
  }

  #startSearch() {
    clearTimeout(this.#typing);
    this.#typing = 0;
    if (this.#search) this.#search.cancelled = true;
    const query = find("#query").value;
    const search = (this.#search = query ? new Search(query, this.#logs) : null);
    let jumped = false;
    const showProgress = () => {
      this.#counts.forEach(
        (count, i) => (count.textContent = search?.lines[i].length ? number(search.lines[i].length) : ""),
      );
      if (search?.total && !jumped && !find("#logs").hidden) this.stepMatch(1, -1);
      jumped = search?.total > 0;
      this.#describe();
    };
    this.#viewer.highlight(search?.pattern);
    showProgress();
    search?.run(this.cell.index, showProgress);
  }

  #hidesLines() {
    return this.#viewer.log.rows < this.#viewer.log.lines;
  }

  #describe() {
    const { log, cursor } = this.#viewer;
    const search = this.#search;
    const step = log.foldsAround(cursor)[0]?.name;
    find("#place").textContent = log.lines
      ? `Line ${number(cursor + 1)} of ${number(log.lines)}${step ? ` · ${step}` : ""}`
      : "";
    find("#fold").textContent = this.#hidesLines() ? "Unfold all" : "Fold all";
    find("#previous").disabled = find("#next").disabled = !search?.total;
    const rank = search?.rank(this.cell.index, cursor);
    find("#found").textContent = !search
      ? ""
      : !search.done
        ? `${number(search.total)} so far…`
        : search.total
          ? `${rank ? `${number(rank)} of ` : ""}${countOf(search.total, "line")}`
          : "No match";
  }

  async #save() {
    const { index, id, log } = this.cell;
    const parts = [];
    for (const block of log.blocks) parts.push(new Blob([await unpackBytes(block.text)]));
    const href = URL.createObjectURL(new Blob(parts, { type: "text/plain" }));
    element("a", { href, download: `run-${data.summary.id}-${index + 1}-${id}.log` }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  }
}
