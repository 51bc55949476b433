
// This file gives the grid its filters, its chosen cell and its keys. The view holds the filters and the cell.
function makeGrid(section, view, remember) {
  const frame = section.querySelector(".scroll");
  const body = section.querySelector("tbody");
  const panel = document.getElementById("detail");
  const more = section.querySelector(".more");
  const hiddenNote = section.querySelector(".filtered");
  const [corner, ...columns] = section.querySelectorAll("thead th");
  const selects = [...section.querySelectorAll("select")];
  const buttons = new Map([...body.querySelectorAll(".item")].map((button) => [button.dataset.cell, button]));
  const shownIn = (row) => [...row.querySelectorAll("td:not([hidden]) .item")];
  const legend = new Map([...section.querySelectorAll("[data-word]")].map((entry) => [entry.dataset.word, entry]));
  const wordsOf = new Map();
  const textIn = (data) => (typeof data === "object" ? Object.values(data ?? {}).map(textIn).join(" ") : typeof data === "string" ? data : "");
  let chosen, wanted;

  function choose(button) {
    chosen?.removeAttribute("aria-current");
    chosen?.setAttribute("tabindex", -1);
    chosen = button;
    panel.hidden = !button;
    if (!button) return;
    button.setAttribute("aria-current", "true");
    button.tabIndex = 0;
    panel.replaceChildren(cellDetails(details.cells[button.dataset.cell]));
    panel.scrollTop = 0;
  }

  // The row names and the header stay in place, so a cell has to be scrolled clear of them.
  function reveal(button) {
    const cell = button.getBoundingClientRect(), box = frame.getBoundingClientRect(), fixed = corner.getBoundingClientRect(), gap = 6;
    const overshoot = (start, end, low, high) => (start < low + gap ? start - low - gap : Math.max(0, Math.min(end + gap - high, start - low - gap)));
    frame.scrollLeft += overshoot(cell.left, cell.right, box.left + fixed.width, box.left + frame.clientWidth);
    frame.scrollTop += overshoot(cell.top, cell.bottom, box.top + fixed.height, box.top + frame.clientHeight);
  }

  function go(button) {
    if (button !== chosen) choose(button);
    button.focus({ preventScroll: true });
    reveal(button);
    button.scrollIntoView({ block: "nearest" });
    view.set("cell", button.dataset.cell);
    remember();
  }

  function neighbour(button, key) {
    const inRow = shownIn(button.closest("tr"));
    const sideways = { ArrowLeft: inRow[inRow.indexOf(button) - 1], ArrowRight: inRow[inRow.indexOf(button) + 1], Home: inRow[0], End: inRow.at(-1) };
    if (key in sideways) return sideways[key] ?? button;
    const step = { ArrowUp: -1, ArrowDown: 1, PageUp: -10, PageDown: 10 }[key];
    if (!step) return undefined;
    const at = button.closest("tr").sectionRowIndex + step;
    if (at >= body.rows.length && !more.hidden) more.click();
    const row = body.rows[Math.min(Math.max(at, 0), body.rows.length - 1)];
    const distance = (other) => Math.abs(other.parentElement.cellIndex - button.parentElement.cellIndex);
    return shownIn(row).sort((a, b) => distance(a) - distance(b))[0];
  }

  body.addEventListener("keydown", (event) => {
    const next = !event.altKey && !event.metaKey && neighbour(event.target, event.key);
    if (!next) return;
    event.preventDefault();
    go(next);
  });
  body.addEventListener("click", (event) => {
    const button = event.target.closest(".item");
    if (!button) return;
    go(button);
    const byKeyboard = event.detail === 0;
    if (panel.offsetTop >= frame.offsetTop + frame.offsetHeight) bringUp(panel);
    else if (byKeyboard) panel.focus();
  });
  panel.addEventListener("keydown", (event) => event.key === "Escape" && go(chosen));
  panel.addEventListener("click", (event) => event.target.matches(".back") && go(chosen));

  return {
    isFiltered: () => selects.some((select) => select.value),
    chosenRow: () => buttons.get(view.get("cell"))?.closest("tr"),

    detailsOf: (row) => [...row.querySelectorAll(".item")].map((button) => {
      const cell = details.cells[button.dataset.cell];
      return textIn(cell) + textIn(details.runs[cell.run]);
    }).join(" ").toLowerCase(),

    visit() {
      frame.scrollIntoView({ block: "start" });
      go(chosen);
    },

    tellOfHidden(count) {
      const filters = selects.filter((select) => select.value).map((select) => `${select.name}: ${select.value}`);
      hiddenNote.hidden = count === 0;
      hiddenNote.textContent = `${count === 1 ? "1 row matches" : `${count} rows match`} the search, but not the filter ${filters.join(" and ")}.`;
    },

    readFilters() {
      const filters = selects.filter((select) => select.value && select.name !== "mode");
      const mode = selects.find((select) => select.name === "mode")?.value;
      wanted = (button) => filters.every((select) => button.dataset[select.name] === select.value);
      columns.forEach((column) => (column.hidden = Boolean(mode) && column.dataset.mode !== mode));
    },

    matches: (row) => columns.some((column, i) => !column.hidden && [...row.cells[i + 1].children].some(wanted)),

    prepare(row) {
      columns.forEach((column, i) => {
        const place = row.cells[i + 1];
        place.hidden = column.hidden;
        if (columns.length > 1) place.dataset.column = column.textContent;
        for (const button of place.children) {
          button.classList.toggle("dim", !wanted(button));
          if (wordsOf.has(button)) continue;
          const labels = [...button.querySelectorAll("small, em, .layer")].flatMap((label) => label.textContent.split(/[\s,;]+/));
          const words = [...new Set([button.dataset.winner, ...labels])].filter((word) => legend.has(word));
          wordsOf.set(button, words);
          button.title = words.map((word) => `${word}: ${meanings.get(word)}`).join("\n");
          button.tabIndex = button === chosen ? 0 : -1;
        }
      });
    },

    // The legend and the chosen cell keep to what is shown. Without a wish, the cell is the first that calls for attention.
    settle() {
      const used = new Set(shownIn(body).flatMap((button) => wordsOf.get(button)));
      legend.forEach((entry, word) => (entry.hidden = !used.has(word)));
      const fits = (button) => button?.isConnected && !button.parentElement.hidden;
      const first = (selector) => body.querySelector(`td:not([hidden]) .item:not(.dim)${selector}`);
      let button = buttons.get(view.get("cell"));
      if (!fits(button)) {
        view.delete("cell");
        button = view.has("q") ? first("") : first("[data-change]") ?? first("[data-outcome=fail]") ?? first("[data-outcome=error]") ?? first("");
      }
      if (button !== chosen) choose(button);
      if (button) reveal(button);
    },
  };
}
