// Draws the explorables from the results that the build embeds in the page.
"use strict";
(() => {
  function make(parent, tag, attributes = {}, text = "") {
    const drawn = tag === "svg" || parent instanceof SVGElement;
    const node = drawn
      ? document.createElementNS("http://www.w3.org/2000/svg", tag)
      : document.createElement(tag);
    for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
    node.textContent = text;
    parent.append(node);
    return node;
  }

  // Shape repeats colour, for readers who cannot tell the colours apart.
  function mark(svg, kind, x, y, r) {
    if (kind === "added") make(svg, "rect", { class: kind, x: x - r, y: y - r, width: 2 * r, height: 2 * r });
    else make(svg, "circle", { class: kind, cx: x, cy: y, r });
  }

  function drawPeople(svg, row) {
    svg.replaceChildren();
    const right = Math.round(100 * row.with_release);
    const anyway = Math.min(right, Math.round(100 * row.without_release));
    for (let i = 0; i < 100; i++) {
      const kind = i < anyway ? "known" : i < right ? "added" : "hidden";
      mark(svg, kind, 10 + 20 * (i % 10), 10 + 20 * Math.floor(i / 10), 6.5);
    }
  }

  function drawCurve(svg, axis, rows, current, top) {
    svg.replaceChildren();
    const x = (row) => 60 + (280 * axis.values.indexOf(row[axis.column])) / Math.max(axis.values.length - 1, 1);
    const y = (share) => 190 - (165 * share) / top;
    for (let i = 0; i <= 4; i++) {
      const share = (top * i) / 4;
      make(svg, "line", { class: "axis", x1: 45, x2: 355, y1: y(share), y2: y(share) });
      make(svg, "text", { x: 40, y: y(share) + 4, "text-anchor": "end" }, `${Math.round(100 * share)}%`);
    }
    make(svg, "text", { x: 0, y: 11 }, "People guessed right, in all");
    make(svg, "text", { x: 200, y: 228, "text-anchor": "middle" }, axis.label);
    for (const row of rows) make(svg, "text", { x: x(row), y: 208, "text-anchor": "middle" }, row[axis.column]);
    for (const [kind, column] of [["known", "without_release"], ["added", "with_release"]]) {
      make(svg, "polyline", { class: kind, points: rows.map((row) => `${x(row)},${y(row[column])}`).join(" ") });
      mark(svg, kind, x(current), y(current[column]), 5);
    }
  }

  // Returns a function that reads the control, so that the picture always follows what it shows.
  function addControl(parent, control, start) {
    const label = make(parent, "label", {}, `${control.label}: `);
    const index = control.values.indexOf(start);
    if (typeof start === "string") {
      const menu = make(label, "select");
      for (const value of control.values) make(menu, "option", { value }, value.replaceAll("_", " "));
      menu.selectedIndex = index;
      return () => menu.value;
    }
    const shown = make(label, "strong");
    const slider = make(label, "input", { type: "range", min: 0, max: control.values.length - 1, value: index });
    return () => {
      const value = control.values[slider.value];
      shown.textContent = value;
      slider.setAttribute("aria-valuetext", value);
      return value;
    };
  }

  function explain(parent, controls) {
    const list = make(parent, "dl", { class: "help" });
    for (const { label, help, options = {} } of controls.filter((control) => control.help || control.options)) {
      make(list, "dt", {}, label);
      if (help) make(list, "dd", {}, help);
      for (const [value, text] of Object.entries(options)) {
        const entry = make(list, "dd");
        make(entry, "em", {}, `${value.replaceAll("_", " ")}: `);
        entry.append(text);
      }
    }
  }

  function addPanel(parent, name, viewBox, names) {
    const panel = make(parent, "div", { class: name });
    const svg = make(panel, "svg", { class: name, viewBox });
    const key = make(panel, "div", { class: "key" });
    for (const [kind, text] of Object.entries(names)) {
      const entry = make(key, "span");
      const sign = make(entry, "svg", { viewBox: "0 0 24 16" });
      if (name === "curve") make(sign, "polyline", { class: kind, points: "0,8 24,8" });
      mark(sign, kind, 12, 8, name === "curve" ? 4 : 6);
      entry.append(text);
    }
    return svg;
  }

  function start(root) {
    const { controls, rows, first } = JSON.parse(root.dataset.results);
    const live = root.querySelector(".live");
    const form = make(live, "div", { class: "controls" });
    const readers = controls.map((control) => [control.column, addControl(form, control, rows[first][control.column])]);
    const finding = live.appendChild(root.querySelector(".finding"));
    const panels = make(live, "div", { class: "panels", "aria-hidden": "true" });
    // The squares are the gain alone, and the upper line is the total, so each panel has its key.
    const people = addPanel(panels, "people", "0 0 200 200", { known: "right anyway", added: "added by the release", hidden: "not guessed" });
    const curve = addPanel(panels, "curve", "0 0 360 235", { added: "with the release", known: "without it" });
    const highest = Math.max(...rows.flatMap((row) => [row.with_release, row.without_release]));
    const top = Math.ceil(5 * highest) / 5;
    const [axis, ...others] = controls;

    function update() {
      const state = Object.fromEntries(readers.map(([column, read]) => [column, read()]));
      const line = rows.filter((row) => others.every(({ column }) => row[column] === state[column]));
      const row = line.find((row) => row[axis.column] === state[axis.column]);
      finding.textContent = row ? row.finding : "The book did not run this setting.";
      panels.style.visibility = row ? "visible" : "hidden";
      if (!row) return;
      drawPeople(people, row);
      drawCurve(curve, axis, line, row, top);
    }

    explain(live, controls);
    for (const type of ["input", "change"]) form.addEventListener(type, update);
    addEventListener("pageshow", update);
    root.querySelector("details").open = false;
    update();
  }

  document.addEventListener("DOMContentLoaded", () => document.querySelectorAll(".explorable").forEach(start));
})();
