// Wires pointer and keyboard to the explorer, and starts it. It shares one scope with explorer.js.

function indexAt(node, key) {
  const holder = node?.closest?.(`[data-${key}]`);
  return holder ? Number(holder.dataset[key]) : null;
}

function onClick(event) {
  const { target } = event;
  const [item, term] = [indexAt(target, "item"), indexAt(target, "term")];
  if (term !== null) {
    if (byId("matches").contains(target)) goToTerm(term);
    else pin(term === pinned ? null : term);
  }
  if (item === null || event.ctrlKey || event.metaKey) return;
  const inDetail = byId("detail").contains(target);
  const inTable = table?.contains(target);
  // Dragging over a row copies its text.
  if (inTable && !getSelection().isCollapsed) return;
  event.preventDefault();
  navigate(item);
  if (inTable) byId("heading").scrollIntoView();
  // A link inside the panel has just changed what surrounds it, so start again from the top.
  if (inDetail) byId("heading").focus();
}

function onKey(event) {
  const { key, target } = event;
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  if (key === "Escape") {
    search.value = "";
    return find();
  }
  if (target.matches("input, .scroller")) return;
  const moved = (from, count) =>
    ({ ArrowUp: from - 1, ArrowDown: from + 1, Home: 0, End: count - 1 })[key];
  const inList = byId("list").contains(target);
  const buttons = [...byId("terms").children];
  const rank = buttons.indexOf(target);
  const item =
    { ArrowLeft: selected - 1, ArrowRight: selected + 1 }[key] ??
    (inList ? moved(selected, items.length) : undefined);
  const button = rank >= 0 && buttons[moved(rank, buttons.length)];

  if (key === "/") search.focus();
  else if (button) button.focus();
  else if (item === undefined) return;
  else {
    navigate(item);
    if (inList) entries[selected].focus({ preventScroll: true });
    if (rank >= 0) byId("terms").firstChild?.focus({ preventScroll: true });
  }
  event.preventDefault();
}

for (const [enter, leave] of [
  ["pointerover", "pointerout"],
  ["focusin", "focusout"],
]) {
  // A touch has no hover, and its tap pins the term.
  const concernsTerm = (event) =>
    event.pointerType !== "touch" && indexAt(event.target, "term") !== null;
  addEventListener(
    enter,
    (event) => concernsTerm(event) && showTerm(indexAt(event.target, "term")),
  );
  addEventListener(leave, (event) => concernsTerm(event) && showTerm(pinned));
}
addEventListener("click", onClick);
addEventListener("keydown", onKey);
addEventListener("hashchange", selectFromFragment);
search.addEventListener("input", find);
slider.addEventListener("input", showRanking);
byId("previous").addEventListener("click", () => navigate(selected - 1));
byId("next").addEventListener("click", () => navigate(selected + 1));

slider.max = steps.length - 1;
slider.value = initialStep;
byId("relevance-control").hidden = steps.length < 2;
byId("previous").hidden = byId("next").hidden = items.length < 2;
byId("finder").hidden = byId("detail").hidden = false;
selectFromFragment();
