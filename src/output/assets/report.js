// The report's controls. The charts and the table are complete without them.
"use strict";

for (const key of document.querySelectorAll(".key")) {
  const toggle = () => {
    const parts = key.closest("svg").querySelectorAll(`[data-series="${key.dataset.series}"]`);
    for (const part of parts) part.classList.toggle("off");
    key.setAttribute("aria-pressed", !key.classList.contains("off"));
  };
  key.tabIndex = 0;
  key.setAttribute("role", "button");
  key.setAttribute("aria-pressed", true);
  key.onclick = toggle;
  key.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" && event.key !== " ") return;
    event.preventDefault();
    toggle();
  });
}

const body = document.querySelector("tbody");
const headings = [...document.querySelectorAll("th")];
const words = new Intl.Collator("en", { numeric: true });

// NaN for a text.
function numberIn(cell) {
  return cell.classList.contains("number") ? Number(cell.dataset.value ?? cell.textContent) : NaN;
}

// Blanks come last in both directions.
function compareCells(one, other, sign) {
  if (!one.textContent || !other.textContent) return !one.textContent - !other.textContent;
  const difference = numberIn(one) - numberIn(other);
  return sign * (isNaN(difference) ? words.compare(one.textContent, other.textContent) : difference);
}

headings.forEach((heading, column) => {
  heading.onclick = () => {
    const sign = heading.getAttribute("aria-sort") === "ascending" ? -1 : 1;
    for (const other of headings) other.removeAttribute("aria-sort");
    heading.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
    const rows = [...body.rows].sort((a, b) => compareCells(a.cells[column], b.cells[column], sign));
    body.replaceChildren(...rows);
  };
});

// Each field with a row's cell for it, also those that all records share.
const fields = [
  ...headings.map((heading, column) => [heading.dataset.field, (row) => row.cells[column]]),
  ...[...document.querySelectorAll(".shared")].map(
    (shared) => [shared.firstChild.data.trim(), () => shared.lastChild]),
];

function holds(cell, relation, value) {
  const difference = value ? numberIn(cell) - Number(value) : NaN;
  if (relation === "=") return difference === 0 || cell.textContent.toLowerCase() === value;
  return (relation[0] === "<" ? difference < 0 : difference > 0) || (relation[1] && difference === 0);
}

// A term is part of any cell, or a condition on a field, as load=0.1 or cost.steps>20.
function testFor(term) {
  const [, name, relation, value] = term.match(/^(?:--)?([^<>=]+)([<>]=?|=)(.*)$/) ?? [];
  const named = fields.filter(([field]) => name && `.${field.toLowerCase()}`.endsWith(`.${name}`));
  if (named.length)
    return (row) => named.some(([, cellOf]) => holds(cellOf(row), relation, value));
  return (row) => [...row.cells].some((cell) => cell.textContent.toLowerCase().includes(term));
}

const filter = document.getElementById("filter");
filter.oninput = () => {
  const terms = filter.value.toLowerCase().replace(/\s*([<>]=?|=)\s*/g, "$1").split(/\s+/);
  const tests = terms.map(testFor);
  const rows = [...body.rows];
  for (const row of rows) row.hidden = !tests.every((test) => test(row));
  document.getElementById("matches").value =
    `${rows.filter((row) => !row.hidden).length} of ${rows.length} shown`;
};
filter.oninput();
