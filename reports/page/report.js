"use strict";

/**
 * @param {string} selector
 * @param {ParentNode} [root]
 * @returns {HTMLElement[]}
 */
function all(selector, root = document) {
  return [...root.querySelectorAll(selector)].filter((element) => element instanceof HTMLElement);
}

const search = /** @type {HTMLInputElement} */ (document.getElementById("search"));
const problems = /** @type {HTMLInputElement} */ (document.getElementById("problems"));

/**
 * Each row with the text that a filter looks in, read when it is first needed.
 * @type {{ row: HTMLElement, text: string }[] | undefined}
 */
let rows;

/** Shows the rows that hold every word of the filter, and the groups that have such a row. */
function filter() {
  rows ??= all(".row").map((row) => ({
    row,
    text: `${row.parentElement?.dataset.name ?? ""} ${row.textContent}`.toLowerCase(),
  }));
  const words = search.value.toLowerCase().split(/\s+/).filter(Boolean);
  const isFiltered = words.length > 0 || problems.checked;
  let shown = 0;
  for (const { row, text } of rows) {
    const fits = words.every((word) => text.includes(word));
    row.hidden = !fits || (problems.checked && !row.classList.contains("problem"));
    shown += Number(!row.hidden);
  }
  for (const group of all(".group")) {
    group.hidden = isFiltered && !group.querySelector(".row:not([hidden])");
    if (group instanceof HTMLDetailsElement) group.open = isFiltered;
  }
  all("#shown")[0].textContent = isFiltered ? `${shown} of ${rows.length} rows` : "";
}

/**
 * Opens the test that a link names, even if the filter hides it.
 * @param {string} hash
 */
function reveal(hash) {
  const row = document.getElementById(hash.slice(1));
  if (!row) return;
  if (row.hidden) {
    [search.value, problems.checked] = ["", false];
    filter();
  }
  if (row instanceof HTMLDetailsElement) row.open = true;
}

/** Changes to the scheme that is not showing. */
function switchTheme() {
  const style = document.documentElement.style;
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  style.colorScheme = (style.colorScheme || system) === "dark" ? "light" : "dark";
}

search.addEventListener("input", filter);
problems.addEventListener("change", filter);
all("#theme")[0].addEventListener("click", switchTheme);
document.addEventListener("click", ({ target }) => {
  if (target instanceof HTMLAnchorElement) reveal(target.hash);
});
all("#filters")[0].hidden = false;
reveal(location.hash);
