// Zooming figures, saving notebooks, printing, following links into folds, and coming Back.
"use strict";
(() => {
  const all = (selector) => [...document.querySelectorAll(`.bd-article ${selector}`)];
  const make = (tag, properties) => Object.assign(document.createElement(tag), properties);

  function zoom(figure) {
    const image = figure.querySelector("img");
    const dialog = make("dialog", { className: "zoom", ariaLabel: "Enlarged figure" });
    const pane = make("div", { className: "pane", tabIndex: 0 });
    pane.append(make("img", { src: image.src, alt: image.alt }));
    pane.style.setProperty("--width", image.style.width);
    dialog.append(make("button", { textContent: "Close", onclick: () => dialog.close() }), pane);
    dialog.append(...[...figure.querySelectorAll("figcaption > p")].map((text) => text.cloneNode(true)));
    dialog.onclick = (event) => event.target === dialog && dialog.close();
    dialog.onclose = () => dialog.remove();
    document.body.append(dialog);
    dialog.showModal();
  }

  // From disk a browser shows a notebook as text, so its twin script hands over the content.
  function save(link) {
    window.saveNotebook = (text) => {
      const href = URL.createObjectURL(new Blob([text], { type: "application/x-ipynb+json" }));
      make("a", { href, download: link.pathname.split("/").pop() }).click();
    };
    document.head.append(make("script", { src: `${link.href}.js` }));
  }

  document.addEventListener("click", (event) => {
    const figure = event.target.closest("figure .image-reference, figure .enlarge")?.closest("figure");
    const link = event.target.closest("a[href*='_sources/notebooks/'][href$='.ipynb']");
    if (figure || link) event.preventDefault();
    if (figure) zoom(figure);
    if (link) save(link);
  });

  document.addEventListener("DOMContentLoaded", () => {
    for (const link of all("figure .image-reference")) link.after(make("button", { className: "enlarge", textContent: "Enlarge" }));
  });

  const frames = () => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)));
  // Formulas, fonts and tables all change the page's height after it has loaded.
  async function laidOut() {
    await window.MathJax?.startup?.promise;
    await document.fonts.ready;
    await frames();
    await frames();
  }

  // Paper has no folds, no scrolling and no dark theme.
  const PAPER = 680; // CSS pixels between the margins
  let undoPrinting = null;
  addEventListener("beforeprint", () => {
    if (undoPrinting) return;
    const root = document.documentElement;
    const [theme, top, folds] = [root.dataset.theme, scrollY, all("details:not([open], .folded-code)")];
    root.dataset.theme = "light";
    folds.forEach((fold) => (fold.open = true));
    root.classList.add("measuring");
    const widths = all(".table-scroll table").map((table) => [table, table.offsetWidth]);
    root.classList.remove("measuring");
    for (const [table, width] of widths) table.style.setProperty("--fit", Math.min(1, PAPER / width));
    undoPrinting = async () => {
      root.dataset.theme = theme;
      folds.forEach((fold) => (fold.open = false));
      await laidOut();
      scrollTo({ top, behavior: "instant" });
    };
  });
  addEventListener("afterprint", () => {
    undoPrinting?.();
    undoPrinting = null;
  });

  // A link to a fold, to a folded table or to a place inside a fold means what is folded away.
  async function reveal() {
    const target = document.querySelector(".bd-article :target");
    if (!target) return;
    const inside = target.matches(".exhibit") ? [...target.querySelectorAll("details")] : [];
    for (const fold of all("details")) fold.open ||= fold.contains(target) || inside.includes(fold);
    await laidOut();
    if (!moved) target.scrollIntoView({ behavior: "instant" });
  }

  // A browser restores the scroll position against a page whose folds have closed again. So each
  // entry of the history keeps its own view: one address may be in the history twice.
  const controls = () => all(":is(select, input)");
  let [arriving, moved, timer] = [true, false, 0];

  function remember() {
    if (arriving || undoPrinting) return;
    const view = {
      folds: all("details").map((fold) => fold.open),
      values: controls().map((control) => control.value),
      boxes: all(".table-scroll").map((box) => [box.scrollLeft, box.scrollTop]),
      top: scrollY,
    };
    history.replaceState({ view }, "");
  }

  async function restore(view) {
    all("details").forEach((fold, i) => (fold.open = view.folds[i]));
    controls().forEach((control, i) => {
      control.value = view.values[i];
      for (const type of ["input", "change"]) control.dispatchEvent(new Event(type, { bubbles: true }));
    });
    await laidOut();
    all(".table-scroll").forEach((box, i) => box.scrollTo(...(view.boxes[i] ?? [0, 0])));
    if (!moved) scrollTo({ top: view.top, behavior: "instant" });
  }

  async function arrive(view) {
    arriving = true;
    await (view?.values.length === controls().length ? restore(view) : frames().then(reveal));
    arriving = false;
    remember();
  }

  // Read now, since Sphinx clears the state when the page has loaded.
  const first = history.state?.view;
  addEventListener("pageshow", (event) => event.persisted || arrive(first));
  addEventListener("popstate", (event) => {
    moved = false;
    arrive(event.state?.view);
  });
  for (const type of ["wheel", "touchmove", "keydown", "mousedown"]) addEventListener(type, () => (moved = true), { passive: true });
  addEventListener("click", remember, true);
  for (const type of ["scroll", "toggle", "input"])
    addEventListener(type, () => {
      clearTimeout(timer);
      timer = setTimeout(remember, 150);
    }, true);
})();
