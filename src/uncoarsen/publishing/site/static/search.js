// Searches the PLACES that the build wrote, and lists the best with a line of their prose.
"use strict";
(() => {
  const MOST = 40;
  const SNIPPET = 240;
  const SMALL_WORDS = /^(a|an|the|my|our|own|i|of|to|by|in|on|for|with|from|and|or|is|are|do|does|can|how|what)$/;
  const plain = (text) => text.toLowerCase().normalize("NFD").replace(/\p{M}/gu, "");
  const words = (text) => plain(text).match(/[\p{L}\p{N}]+(?:[._]\w+)*/gu) ?? [];
  // A word also finds its other endings and its spelling with s or z. A number finds only itself.
  const stem = (word) => word.replace(/(?<=\w{4})(ies|ing|ed|es|e|s|y)$/, "").replace(/(?<=\w{2}[iy])[sz]/g, "[sz]");
  const pattern = (word) => /^\d/.test(word)
    ? `(?<![\\w.])${word.replaceAll(".", "\\.")}(?!\\.?\\d)`
    : `(?<![a-z0-9])${stem(word).replaceAll(".", "\\.")}\\w*`;
  const count = (where, what) => where.match(new RegExp(what, "g"))?.length ?? 0;

  // "fig. 2", "section 3.5" and "§ 3.5" become the names that the index uses.
  function nameIn(query) {
    const found = /(?:\b(table|tab|figure|fig|section|sec|chapter|ch|exercise)\.?|(§))\s*(\d+(?:\.\d+)*[ab]?)/i.exec(query)
      ?? /^\s*()()(\d\.\d(?:\.\d)?[ab]?)\s*$/.exec(query);
    if (!found) return null;
    const kind = { t: "Table ", f: "Figure ", c: "Chapter ", e: "Exercise " }[found[1]?.[0]?.toLowerCase()];
    return (kind ?? "§") + found[3].toLowerCase();
  }

  function score(place, query, name, patterns) {
    const heading = place.title.replace(/^(\d+)\. .*/, "Chapter $1").replace(/^(Exercise \S+).*/, "$1");
    if (name && [heading, ...place.names].includes(name))
      return 1000 + (place.paper && query.toLowerCase().includes(place.paper.slice(0, -1)) ? 1 : 0);
    // A section has its parts, and nothing to do with the same digits in a sentence.
    if (name?.[0] === "§" && /§|sec/i.test(query))
      return place.names.some((other) => other.startsWith(name) && /\D/.test(other[name.length])) ? 1 : 0;
    const [title, text, more] = [place.title, place.text, `${place.page} ${place.more}`].map(plain);
    const phrase = patterns.join("\\W{1,3}");
    // The word "table" and a 6 somewhere else are no mention of Table 6.
    const wanted = name ? [phrase] : patterns;
    const share = (where) => wanted.filter((what) => count(where, what)).length / wanted.length;
    const task = Math.max(0, ...(place.tasks ?? []).map((words) => share(plain(words))));
    if (task < 1 && share(`${title} ${text} ${more}`) < 1) return task > 0.5 ? task : 0;
    const whole = new RegExp(`^(\\d+\\. |uncoarsen\\.)?${phrase}$`).test(title);
    const found = 20 * whole + 10 * share(title) + 2 * share(text) + 3 * Math.log1p(count(text, phrase));
    return 2 + found + 25 * (task === 1) - /^(Exercise|Further)/.test(place.title);
  }

  function snippet(text, patterns) {
    const at = [patterns.join("\\W{1,3}"), ...patterns].map((what) => text.search(new RegExp(what, "i"))).find((i) => i >= 0) ?? 0;
    const sentence = text.lastIndexOf(". ", at);
    const start = at < SNIPPET / 2 ? 0 : at - sentence < SNIPPET / 2 ? sentence + 2 : text.indexOf(" ", at - 60) + 1;
    const shown = text.length - start > SNIPPET ? text.slice(start, start + SNIPPET).replace(/\s+\S*$/, " …") : text.slice(start);
    return shown.split(new RegExp(`(${patterns.join("|")})`, "i")).map((part, i) => (i % 2 ? element("mark", part) : part));
  }

  function element(tag, ...children) {
    const node = document.createElement(tag);
    node.append(...children);
    return node;
  }

  const query = new URLSearchParams(location.search).get("q")?.trim() ?? "";
  document.querySelectorAll("input[name=q]").forEach((box) => (box.value = query));
  const name = nameIn(query);
  const telling = words(query).filter((word) => !SMALL_WORDS.test(word));
  const patterns = (telling.length ? telling : words(query)).map(pattern);
  if (!patterns.length) return;
  const hits = PLACES.map((place) => ({ place, score: score(place, query, name, patterns) }))
    .filter((hit) => hit.score > 0)
    .sort((a, b) => b.score - a.score);
  const items = hits.slice(0, MOST).map(({ place }) => {
    const link = Object.assign(element("a", place.title), { href: place.url });
    const from = [place.paper && `${place.paper} paper`, place.page !== place.title && place.page].filter(Boolean);
    return element("li", link, element("small", from.map((part) => ` · ${part}`).join("")), element("p", ...snippet(place.text, patterns)));
  });
  const summary = hits.length
    ? `${hits.length} ${hits.length === 1 ? "place" : "places"} found${hits.length > MOST ? `; these are the best ${MOST}` : ""}.`
    : "Nothing was found. Try fewer words, or a name such as “Table 6” or “§3.5”.";
  document.getElementById("search-results").append(element("p", summary), element("ol", ...items));
})();
