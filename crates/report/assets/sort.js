// Sorts a table by the column whose heading is clicked.

const collator = new Intl.Collator(undefined, { numeric: true });

function sortBy(head) {
  const body = head.closest("table").tBodies[0];
  const sign = head.ariaSort === "ascending" ? -1 : 1;
  for (const other of head.parentElement.cells) other.ariaSort = null;
  head.ariaSort = sign > 0 ? "ascending" : "descending";

  const byText = (a, b) => sign * collator.compare(a.textContent, b.textContent);
  const byNumber = (a, b) => {
    const [x, y] = [a, b].map((cell) => Number(cell.dataset.order));
    // Missing values go last in either direction.
    return Number.isNaN(x) - Number.isNaN(y) || sign * (x - y);
  };
  const compare = head.classList.contains("number") ? byNumber : byText;
  const cells = Array.from(body.rows, (row) => row.cells[head.cellIndex]);
  for (const cell of cells.sort(compare)) body.append(cell.parentElement);
}

for (const head of document.querySelectorAll("th")) {
  const button = document.createElement("button");
  button.append(...head.childNodes);
  button.addEventListener("click", () => sortBy(head));
  head.append(button);
}
