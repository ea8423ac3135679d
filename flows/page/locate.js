// Finding what a locator names.

/**
 * A locator with its symbols filled in. The keys are those of a flow.
 * @typedef {object} Locator
 * @property {string} [role]
 * @property {string} [name]
 * @property {string} [label]
 * @property {string} [text]
 * @property {string} [placeholder]
 * @property {string} [title]
 * @property {string} [test_id]
 * @property {string | Locator} [containing]
 * @property {string} [column]
 * @property {Locator} [within]
 * @property {number | "last"} [nth]
 * @property {string} [reason]
 */

/** The suite's settings, which come with each question. */
const settings = { testId: "" };

function pageElements() {
  return document.documentElement ? descendantsOf(document.documentElement) : [];
}

const withRole = remembered((/** @type {string} */ role) =>
  pageElements().filter((element) => roleOf(element) === role),
);

/**
 * @param {string | null} actual
 * @param {string} wanted
 */
function reads(actual, wanted) {
  return actual !== null && squeezed(wanted) !== "" && squeezed(actual) === squeezed(wanted);
}

/** Matches the words with any spacing, but not inside a longer word: "Task 1" is not in "Task 12". */
const patternFor = remembered((/** @type {string} */ words) => {
  // Scripts that are written without spaces have no word boundaries to respect.
  const letter = "[\\p{sc=Latin}\\p{sc=Greek}\\p{sc=Cyrillic}\\p{N}]";
  const boundary = `(?:(?<!${letter})|(?!${letter}))`;
  const escaped = [...squeezed(words)].map((character) => `\\u{${character.codePointAt(0)?.toString(16)}}`);
  return new RegExp(boundary + escaped.join(" ?") + boundary, "u");
});

/**
 * Whether the words stand in the element's text.
 * @param {Element} element
 * @param {string} words
 */
function says(element, words) {
  return squeezed(words) !== "" && patternFor(words).test(textOf(element));
}

/**
 * Drops each element that has another inside it, as the rows of a layout table have.
 * @param {Element[]} elements
 */
function innermost(elements) {
  const outer = new Set(elements.flatMap(ancestorsOf));
  return elements.filter((element) => !outer.has(element));
}

/**
 * Whether the text is all of the element's, or a run of its own between other elements.
 * @param {Element} element
 * @param {string} text
 */
function hasText(element, text) {
  if (is(element, "textarea, head *")) return false;
  return (
    reads(textOf(element), text) ||
    childrenOf(element).some((node) => node instanceof Text && reads(node.data, text))
  );
}

/**
 * The elements of the locator's kind and name, shown or not.
 * @param {Locator} locator
 * @returns {Element[]}
 */
function candidatesFor({ role, name, label, text, placeholder, title, test_id, containing }) {
  // The page itself is a document, named by its title.
  if (role === "document" && (name === undefined ? containing : reads(document.title, name)))
    return [document.documentElement, ...(name === undefined ? withRole(role) : [])];
  if (role) return withRole(role).filter((element) => name === undefined || reads(nameOf(element), name));
  return pageElements().filter((element) => {
    if (label !== undefined)
      return [...labelTextsOf(element), ...captionsOf(element)].some((own) => reads(own, label));
    if (text !== undefined) return hasText(element, text);
    if (placeholder !== undefined) return reads(element.getAttribute("placeholder"), placeholder);
    if (title !== undefined) return reads(element.getAttribute("title"), title);
    return element.getAttribute(settings.testId) === test_id;
  });
}

/**
 * The cells of each row of a table, by column. A cell that spans is in each place that it takes.
 */
const gridOf = remembered((/** @type {Element} */ table) => {
  const rows = withRole("row").filter((row) => tableAround(row) === table);
  /** @type {Element[][]} */
  const grid = rows.map(() => []);
  rows.forEach((row, top) => {
    const isOwnCell = (/** @type {Element} */ cell) =>
      CELL_ROLES.includes(roleOf(cell)) && !isRemoved(cell) && around(cell, ["row"]) === row;
    let left = 0;
    for (const cell of descendantsOf(row).filter(isOwnCell)) {
      while (grid[top][left]) left += 1;
      const { colSpan, rowSpan } = cell instanceof HTMLTableCellElement ? cell : { colSpan: 1, rowSpan: 1 };
      for (const line of grid.slice(top, top + Math.max(rowSpan, 1))) {
        for (let column = left; column < left + colSpan; column += 1) line[column] = cell;
      }
    }
  });
  return grid;
});

/**
 * @param {Element} element
 * @param {string[]} roles
 */
function around(element, roles) {
  return ancestorsOf(element).find((ancestor) => roles.includes(roleOf(ancestor)));
}

/** @param {Element} element */
function tableAround(element) {
  return around(element, ["table", "grid", "treegrid"]);
}

/** The headers above the element. A table with no header cells is headed by its first row. */
const columnHeadersOf = remembered((/** @type {Element} */ element) =>
  [element, ...ancestorsOf(element)].flatMap((cell) => {
    const table = CELL_ROLES.includes(roleOf(cell)) && tableAround(cell);
    const grid = table ? gridOf(table) : [];
    const row = grid.findIndex((cells) => cells.includes(cell));
    if (row < 0) return [];
    const above = grid.slice(0, row).flatMap((cells) => cells[grid[row].indexOf(cell)] ?? []);
    const headers = above.filter((header) => roleOf(header) === "columnheader");
    return headers.length > 0 ? headers : above.slice(0, 1);
  }),
);

/**
 * A header often has a count or a menu beside its title, so any one element in it may give the title.
 * @param {Element} element
 * @param {string} column
 */
function isInColumn(element, column) {
  return columnHeadersOf(element).some((header) =>
    [header, ...descendantsOf(header)].some((part) => hasText(part, column)),
  );
}

/**
 * @param {Locator} locator
 * @returns {Element[]}
 */
function narrowed(locator) {
  const { containing, column, within } = locator;
  let matches = candidatesFor(locator);
  if (within) {
    const scopes = new Set(within.nth === undefined ? narrowed(within) : locate(within));
    matches = matches.filter((match) => ancestorsOf(match).some((ancestor) => scopes.has(ancestor)));
  }
  matches = matches.filter(isShown);
  if (locator.text !== undefined) matches = innermost(matches);
  if (typeof containing === "string") {
    matches = innermost(matches.filter((match) => says(match, containing)));
  } else if (containing) {
    const holders = new Set(locate(containing).flatMap(ancestorsOf));
    matches = innermost(matches.filter((match) => holders.has(match)));
  }
  return column === undefined ? matches : matches.filter((match) => isInColumn(match, column));
}

/**
 * @param {Locator} locator
 * @returns {Element[]}
 */
function locate(locator) {
  const matches = uncovered(narrowed(locator));
  if (locator.nth === undefined) return matches;
  return locator.nth === "last" ? matches.slice(-1) : matches.slice(locator.nth - 1, locator.nth);
}
