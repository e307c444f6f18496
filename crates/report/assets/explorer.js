// The explorer of components. Users' text enters the page only as text nodes and attribute values.

const TERMS_SHOWN = 20;
const MATCHES_SHOWN = 8;
const HOLDERS_SHOWN = 5;

const byId = (id) => document.getElementById(id);
const { noun, termNoun, steps, initialStep, terms, items } = JSON.parse(
  byId("explorer-data").textContent,
);
const fragmentOf = (item) => `#${noun.toLowerCase()}-${item + 1}`;
const circles = [...byId("map").querySelectorAll("a")];
const entries = [...byId("list").children];
const table = byId("component-table");
const rows = table ? [...table.tBodies[0].rows] : [];
const slider = byId("relevance");
const search = byId("search");
const restingRadii = circles.map((circle) => circle.querySelector(".disc").r.baseVal.value);
const restingNote = byId("map-note").textContent;

let selected = 0;
// The term that the map shows when none is pointed at.
let pinned = null;
// The term that the map shows now; undefined until the first drawing.
let shown;

function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

const note = (...children) => element("span", { className: "note" }, ...children);
const isolated = (text) => element("bdi", {}, text);
const percent = (share) => `${(100 * share).toFixed(1)}%`;
const amount = (x) =>
  (x ?? NaN).toLocaleString(
    "en",
    x >= 10 ? { maximumFractionDigits: 0 } : { maximumSignificantDigits: 2 },
  );

function itemChip(item, figure) {
  const { label } = items[item];
  const chip = element("a", { href: fragmentOf(item), title: label });
  chip.append(element("b", {}, item + 1), isolated(label), note(figure));
  chip.dataset.item = item;
  return chip;
}

function termButton(term, ...children) {
  const { name } = terms[term];
  const button = element("button", { title: name }, isolated(name), ...children);
  button.dataset.term = term;
  return button;
}

// The selected component

function select(item) {
  selected = item;
  for (const group of [circles, entries, rows]) {
    group.forEach((node, index) => (node.ariaCurrent = index === item ? "true" : null));
  }
  entries.forEach((entry, index) => (entry.tabIndex = index === item ? 0 : -1));
  const { label, companions } = items[item];
  circles.forEach((circle, index) => {
    circle.classList.toggle(
      "companion",
      companions.some(([other]) => other === index),
    );
  });
  byId("heading").replaceChildren(element("span", {}, `${noun} ${item + 1}`), " ", isolated(label));
  fillSection(
    "companions",
    companions.map(([other, lift]) => itemChip(other, `${lift?.toFixed(1)}× chance`)),
  );
  showFigures();
  showRanking();
  reveal(entries[item], byId("list"));
  reveal(circles[item], byId("map-frame"));
}

function navigate(item) {
  select((item + items.length) % items.length);
  try {
    history.replaceState(null, "", fragmentOf(selected));
  } catch {
    // A frame without an address of its own, as in a notebook, has no fragment to keep.
  }
}

function selectFromFragment() {
  const item = Number(location.hash.match(/-(\d+)$/)?.[1]) - 1;
  select(items[item] ? item : 0);
}

// Unlike scrollIntoView, this never scrolls the page.
function reveal(node, frame) {
  const [inner, outer] = [node, frame].map((box) => box.getBoundingClientRect());
  const shift = (start, end) =>
    inner[start] < outer[start] || inner[end] > outer[end]
      ? (inner[start] + inner[end] - outer[start] - outer[end]) / 2
      : 0;
  frame.scrollBy(shift("left", "right"), shift("top", "bottom"));
}

function fillSection(id, children) {
  byId(id).replaceChildren(...children);
  byId(id).parentElement.hidden = children.length === 0;
}

function showFigures() {
  const figures = [...(rows[selected]?.cells ?? [])].flatMap((cell) => {
    const head = table.tHead.rows[0].cells[cell.cellIndex];
    // The heading gives the number, and the bars give the terms.
    if (head.textContent.toLowerCase() === noun.toLowerCase() || cell.matches(".list")) return [];
    const value = element("dd", {}, isolated(cell.lastChild.textContent));
    return element("div", { title: head.title }, element("dt", {}, head.textContent), value);
  });
  byId("item-figures").replaceChildren(...figures);
}

function showRanking() {
  const { rankings, weights, examples } = items[selected];
  const ranking = (rankings[slider.value] ?? []).slice(0, TERMS_SHOWN);
  slider.ariaValueText = byId("lambda").textContent = `λ = ${steps[slider.value]?.toFixed(2)}`;

  const longest = Math.max(...ranking.map((term) => terms[term].total));
  const bar = (className, weight) => {
    const node = element("i", { className });
    node.style.width = percent(weight / longest);
    return node;
  };
  const buttons = ranking.map((term, rank) => {
    const [weight, { total }] = [weights[term], terms[term]];
    const bars = element(
      "span",
      { className: "bars" },
      bar("overall", total),
      bar("inside", weight),
    );
    const button = termButton(
      term,
      bars,
      note(element("b", {}, amount(weight)), ` / ${amount(total)}`),
    );
    button.tabIndex = rank === 0 ? 0 : -1;
    return button;
  });
  byId("terms").replaceChildren(...buttons);

  const articles = examples.map(({ name, share, text }) => {
    const head = element("p", { className: "note" }, isolated(name), element("b", {}, share));
    head.lastChild.title = `The ${noun.toLowerCase()}’s share of it`;
    return element(
      "article",
      {},
      head,
      element("p", { dir: "auto" }, ...highlighted(text, ranking)),
    );
  });
  fillSection("examples", articles);
  showTerm(pinned);
}

// A term's spread over the components

function showTerm(term) {
  for (const node of document.querySelectorAll("[data-term]")) {
    node.classList.toggle("active", Number(node.dataset.term) === term);
    if (node.matches("button")) node.ariaPressed = Number(node.dataset.term) === pinned;
  }
  // Redrawing needlessly would replace a link between the press and the release of a click.
  if (term !== shown) drawSpread(term);
  shown = term;
}

function drawSpread(term) {
  const { name, total, spread = [] } = terms[term] ?? {};
  const shares = new Map(spread);
  const map = byId("map");
  const wholeRadius = map.viewBox.baseVal.width / 10;
  map.classList.toggle("by-term", term !== null);
  circles.forEach((circle, item) => {
    const disc = circle.querySelector(".disc");
    const radius = wholeRadius * Math.sqrt(shares.get(item) ?? 0);
    disc.r.baseVal.value = term === null ? restingRadii[item] : radius;
    circle.classList.toggle("holds", shares.has(item));
  });
  if (term === null) {
    byId("map-note").replaceChildren(restingNote);
    byId("spread").replaceChildren(note(`Point at or choose a ${termNoun} to see where it occurs.`));
    return;
  }
  const strong = () => element("b", {}, isolated(name));
  byId("map-note").replaceChildren(
    `Area shows each ${noun.toLowerCase()}’s share of `,
    strong(),
    ".",
  );
  const chips = holdersOf(term).map(([item, share]) => itemChip(item, percent(share)));
  byId("spread").replaceChildren(
    note(strong(), `, ${amount(total)} overall`),
    element("div", { className: "chips" }, ...chips.slice(0, HOLDERS_SHOWN)),
  );
}

const holdersOf = (term) => [...terms[term].spread].sort((a, b) => b[1] - a[1]);

function pin(term) {
  pinned = term;
  showTerm(term);
}

// Search

const folded = (text) =>
  text
    .normalize("NFKD")
    .replace(/[\u0300-\u036f]/g, "")
    .toLowerCase();
const foldedNames = terms.map(({ name }) => folded(name));

function find() {
  const query = folded(search.value.trim());
  const closeness = (term) => (foldedNames[term] === query) + foldedNames[term].startsWith(query);
  const matches = [...terms.keys()]
    .filter((term) => query && foldedNames[term].includes(query))
    .sort((a, b) => closeness(b) - closeness(a) || terms[b].total - terms[a].total)
    .slice(0, MATCHES_SHOWN);
  byId("matches").replaceChildren(...matches.map((term) => termButton(term)));
  if (query && matches.length === 0) {
    byId("matches").append(note(`Not among the top ${termNoun}s of any ${noun.toLowerCase()}.`));
  }
  if (matches.length > 0) goToTerm(matches[0]);
  else pin(null);
}

function goToTerm(term) {
  pinned = term;
  navigate(holdersOf(term)[0]?.[0] ?? selected);
}
