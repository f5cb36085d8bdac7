// Fits tables to the screen: prose stacks, numbers scroll under their headings and say so, and
// long tables can be filtered.
"use strict";
(() => {
  const LONG = 24; // rows, from which a table gets pickers
  const MOST_LABELS = 4;
  const LABELS_ROOM = 0.5; // of the box's width, past which the labels share one column
  const PROSE = 45; // characters, from which a cell is a sentence
  const PROSE_WIDTH = 150; // pixels, below which a sentence is hard to read

  // A line break counts as a space.
  const textOf = (cell) => [...cell.childNodes].map((node) => node.textContent).filter(Boolean).join(" ");

  // The labels are the fewest leading columns that tell all rows apart.
  function labelCount(rows) {
    const most = Math.min(MOST_LABELS, rows[0].cells.length - 1);
    for (let n = 1; n <= most; n++)
      if (new Set(rows.map((row) => [...row.cells].slice(0, n).map((cell) => textOf(cell)).join("|"))).size === rows.length) return n;
    return 1;
  }

  function addPickers(box, rows, names, changed) {
    const bar = Object.assign(document.createElement("div"), { className: "table-pickers" });
    const wanted = [];
    names.forEach((name, column) => {
      const cells = rows.map((row) => textOf(row.cells[column]));
      const values = [...new Set(cells)];
      if (values.length < 2 || values.length > rows.length / 2) return;
      const [label, menu] = ["label", "select"].map((tag) => document.createElement(tag));
      menu.append(new Option("all", ""), ...values.map((value) => new Option(value, value)));
      wanted.push((i) => !menu.selectedIndex || cells[i] === menu.value);
      label.append(`${name} `, menu);
      bar.append(label);
    });
    bar.addEventListener("change", () => {
      rows.forEach((row, i) => (row.hidden = !wanted.every((keeps) => keeps(i))));
      changed();
    });
    if (wanted.length) box.before(bar);
  }

  // Each row's label cells, in the head too, where one cell may span several of them.
  function markLabels(table, count) {
    for (const row of table.rows) {
      let column = 0;
      for (const cell of [...row.cells]) {
        if (column >= count) break;
        const span = cell.colSpan;
        if (span > 1) {
          const rest = Object.assign(cell.cloneNode(true), { colSpan: span - 1 });
          const parts = Array.from({ length: Math.min(span, count - column) }, () => document.createElement("th"));
          rest.colSpan = span - parts.length;
          cell.replaceWith(...parts, ...(span > parts.length ? [rest] : []));
        }
        column += span;
      }
      const labels = [...row.cells].slice(0, count);
      labels.forEach((cell) => cell.classList.add("row-label"));
      labels[0].dataset.others = labels.slice(1).map((cell) => textOf(cell)).filter(Boolean).join(" · ");
    }
  }

  const overflows = (box) => box.scrollWidth > box.clientWidth + 1;

  // Prepares the table in `box`, and returns the function that fits it to the box's width.
  function fitter(box, changed) {
    const table = box.querySelector("table");
    const rows = [...(table?.tBodies[0]?.rows ?? [])];
    if (!rows.length || !table.tHead || table.querySelector("[rowspan]")) return () => {};
    const heads = [...table.tHead.rows].map((row) => [...row.cells].flatMap((cell) => Array(cell.colSpan).fill(textOf(cell))));
    const names = heads[0].map((_, i) => heads.map((row) => row[i]).filter(Boolean).join(", "));
    const cells = rows.flatMap((row) => [...row.cells]);
    const sentences = cells.filter((cell) => cell.textContent.length >= PROSE);
    if (sentences.length) cells.forEach((cell) => (cell.dataset.heading = names[cell.cellIndex]));
    const count = box.matches(".table-scroll") ? labelCount(rows) : 0;
    if (count && rows.length >= LONG) addPickers(box, rows, names.slice(0, count), changed);
    if (count) markLabels(table, count);

    return () => {
      const labels = [...[...table.tHead.rows].at(-1).cells].slice(0, count);
      const widths = () => labels.map((cell) => cell.getBoundingClientRect().width);
      table.classList.remove("stacked", "cards");
      const cramped = sentences.some((cell) => overflows(box) || (cell.offsetWidth && cell.offsetWidth < PROSE_WIDTH));
      if (cramped) return table.classList.add("cards");
      table.classList.toggle("stacked", overflows(box) && widths().reduce((a, b) => a + b, 0) > LABELS_ROOM * box.clientWidth);
      widths().reduce((left, width, i) => (table.style.setProperty(`--left-${i + 1}`, `${left}px`), left + width), 0);
    };
  }

  function enhance(box) {
    const fit = fitter(box, layOut);
    const hint = Object.assign(document.createElement("p"), { className: "table-hint" });
    (box.closest("[class*='highlight-']") ?? box).before(hint);

    function layOut() {
      fit();
      const rows = box.querySelectorAll("tbody tr:not([hidden])").length;
      const tall = rows && box.scrollHeight > box.clientHeight + 1;
      const more = [overflows(box) && `sideways for ${rows ? "more columns" : "the rest"} →`, tall && `down for all ${rows} rows ↓`].filter(Boolean);
      hint.textContent = more.length ? `Scroll ${more.join(" and ")}` : "";
      box.classList.toggle("scrolls", more.length > 0);
    }

    // Laying out changes the box's size, which an observer may not do while it is being told.
    let width = 0;
    new ResizeObserver(() => {
      if (box.offsetWidth !== width) requestAnimationFrame(layOut);
      width = box.offsetWidth;
    }).observe(box);
    box.closest("details")?.addEventListener("toggle", layOut);
    // A formula is as wide as its TeX until it is typeset.
    if (box.closest(".math") || box.querySelector(".math")) addEventListener("load", () => window.MathJax?.startup?.promise.then(layOut));
  }

  const BOXES = ".bd-article :is(.table-scroll, .pst-scrollable-table-container, div.math, .printed pre, .highlight-text pre)";
  document.addEventListener("DOMContentLoaded", () => document.querySelectorAll(BOXES).forEach(enhance));
})();
