// Cypress's queries and assertions, so that a spec can be followed without Cypress.

/**
 * Each link is a command's name with its arguments, such as `["eq", 1]`.
 * @typedef {[string, ...any[]][]} Query
 */

/**
 * @typedef {object} Assertion
 * @property {string} name Such as `visible`, `length` or `contain`.
 * @property {boolean} negated
 * @property {any[]} values
 */

/** jQuery's own pseudo-classes, with what follows the first of them in a selector. */
const JQUERY =
  /^(.*?):(first|last|eq|visible|hidden|selected|contains)(?![\w-])(?:\((?:"(.*?)"|'(.*?)'|(.*?))\))?(.*)$/s;

/** @param {Element} element */
function isVisible(element) {
  return isDrawn(element) && element.checkVisibility({ opacityProperty: true });
}

/**
 * @param {Element[]} elements
 * @param {number} index From the end, if it is negative.
 */
function at(elements, index) {
  return elements.slice(index, index === -1 ? undefined : index + 1);
}

/**
 * Keeps the elements that match a selector of jQuery.
 * @param {Element[]} elements
 * @param {string} selector
 * @param {(css: string) => Element[]} [start] Finds what the selector's CSS matches, in place of filtering.
 * @returns {Element[]}
 */
function matching(elements, selector, start = (css) => elements.filter((element) => is(element, css))) {
  const [, head, pseudo, double, single, bare, rest] = JQUERY.exec(selector) ?? [];
  if (!pseudo) return start(selector);
  const [found, argument] = [start(/(^|[\s>+~])$/.test(head) ? `${head}*` : head), double ?? single ?? bare];
  /** @type {Record<string, () => Element[]>} */
  const filters = {
    first: () => at(found, 0),
    last: () => at(found, -1),
    eq: () => at(found, Number(argument)),
    visible: () => found.filter(isVisible),
    hidden: () => found.filter((element) => !isVisible(element)),
    selected: () => found.filter((element) => is(element, ":checked")),
    contains: () => found.filter((element) => element.textContent.includes(argument)),
  };
  if (!rest) return filters[pseudo]();
  return /^[\s>]/.test(rest) ? inside(filters[pseudo](), rest) : matching(filters[pseudo](), rest);
}

/**
 * @param {ParentNode[]} roots
 * @param {string} selector
 */
function inside(roots, selector) {
  const find = (/** @type {string} */ css) =>
    roots.flatMap((root) => [...root.querySelectorAll(css.replace(/^\s*>/, ":scope >"))]);
  return matching([], selector, (css) => [...new Set(find(css))]);
}

/**
 * Whether `text` has `wanted` in it, which is a text, a number or a regular expression.
 * @param {string} text
 * @param {any} wanted
 */
function mentions(text, wanted) {
  if (wanted?.regex !== undefined) return new RegExp(wanted.regex, wanted.flags).test(text);
  return text.replace(/\s+/g, " ").includes(String(wanted).replace(/\s+/g, " "));
}

/**
 * The first of the deepest elements with this content, or the control around it, as `cy.contains` finds it.
 * @param {Element[]} roots
 * @param {string | null} selector
 * @param {any} content
 */
function withContent(roots, selector, content) {
  const all = [...roots, ...inside(roots, ":not(script, style)")];
  const hasIt = (/** @type {Element} */ element) =>
    mentions(isButtonInput(element) ? textOf(element) : element.textContent.trim(), content);
  const [found] = innermost(matching(all, selector ?? "*").filter(hasIt));
  return found ? [(!selector && found.closest("input[type=submit], button, a, label")) || found] : [];
}

/**
 * @param {Element[]} subject
 * @param {Query[number]} link
 * @returns {Element[]}
 */
function follow(subject, [command, first, second]) {
  const related = (/** @type {(element: Element) => (Element | null)[]} */ relatives) =>
    matching(
      [...new Set(subject.flatMap(relatives))].flatMap((it) => it ?? []),
      first ?? "*",
    );
  const row = (/** @type {Element} */ element) => [...(element.parentElement?.children ?? [])];
  /** @type {Record<string, () => Element[]>} */
  const commands = {
    get: () => inside(subject.length > 0 ? subject : [document], first),
    find: () => inside(subject, first),
    contains: () => withContent(subject, first, second),
    focused: () =>
      document.activeElement && document.activeElement !== document.body ? [document.activeElement] : [],
    eq: () => at(subject, first),
    first: () => at(subject, 0),
    last: () => at(subject, -1),
    filter: () => matching(subject, first),
    not: () => subject.filter((element) => !matching(subject, first).includes(element)),
    closest: () => related((element) => [element.closest(first)]),
    parent: () => related((element) => [element.parentElement]),
    parents: () => related(ancestorsOf),
    children: () => related((element) => [...element.children]),
    next: () => related((element) => [element.nextElementSibling]),
    nextAll: () => related((element) => row(element).slice(row(element).indexOf(element) + 1)),
    prevAll: () => related((element) => row(element).slice(0, row(element).indexOf(element)).reverse()),
    prev: () => related((element) => [element.previousElementSibling]),
    siblings: () => related((element) => row(element).filter((it) => it !== element)),
  };
  return commands[command]();
}

/**
 * Whether an assertion holds, and the question that gives its check.
 * @param {Element[]} elements
 * @param {Assertion} assertion
 * @returns {[holds: boolean, ask: string, name?: string]}
 */
function judge(elements, { name, negated, values: [first, second] }) {
  const [element] = elements;
  const text = elements.map((it) => (isButtonInput(it) ? textOf(it) : it.textContent)).join("");
  const some = (/** @type {string} */ selector) => elements.some((it) => is(it, selector));
  const chosen = element instanceof HTMLSelectElement && [...element.selectedOptions].map((it) => it.value);
  const value = String(chosen || /** @type {HTMLInputElement | undefined} */ (element)?.value);
  const whole = elements.length > 1 ? "texts" : "text";
  switch (name) {
    case "exist":
      return [elements.length > 0, negated ? "absence" : "presence"];
    case "visible":
      return [elements.some(isVisible), negated ? "absence" : "presence"];
    case "length":
      return [elements.length === Number(first), "count"];
    case "above":
    case "below":
    case "least":
    case "most": {
      const { length } = elements;
      const holds = {
        above: length > first,
        below: length < first,
        least: length >= first,
        most: length <= first,
      };
      return [holds[name], "count"];
    }
    case "contain":
      return [mentions(text, first), negated || first?.regex !== undefined ? whole : "words", String(first)];
    case "text":
      return [text.trim() === String(first).trim(), whole];
    case "empty":
      return [elements.every((it) => it.childNodes.length === 0), whole];
    case "value":
      return [value === String(first), "attribute", "value"];
    case "value containing":
      return [mentions(value, first), "attribute", "value"];
    case "class":
      return [elements.some((it) => it.classList.contains(first)), "attribute", "class"];
    case "attr":
    case "attr containing": {
      const found = element?.getAttribute(first) ?? null;
      const fits = name === "attr" ? found === String(second) : mentions(found ?? "", second);
      return [found !== null && (second === undefined || fits), "attribute", first];
    }
    case "focused":
      return [some(":focus"), "attribute", name];
    case "selected":
      return [some(":checked"), "attribute", name];
    default:
      return [some(`:${name}`), "attribute", name];
  }
}

/**
 * Finds what the question's query selects, and turns its assertion into one of `translate`'s questions.
 * @param {Inquiry} question
 * @returns {{ isMet: boolean, found: number, error?: string }}
 */
function runQuery(question) {
  const { query = [], assertion } = question;
  /** @type {Element[]} */
  let elements = [];
  try {
    for (const [index, link] of query.entries()) {
      if (index > 0 && elements.length === 0) break;
      if (["eq", "first", "last"].includes(link[0])) question.peers = elements;
      elements = follow(index === 0 && link[0] === "contains" ? [document.body] : elements, link);
    }
    question.elements = elements;
    if (!assertion) return { isMet: elements.length > 0, found: elements.length };
    const [holds, ask, name] = judge(elements, assertion);
    // Most assertions are of any one of the elements, so the check is of the one that meets it.
    const witness = elements.find((element) => judge([element], assertion)[0]);
    if (witness && !["count", "texts"].includes(ask) && !assertion.negated) question.elements = [witness];
    Object.assign(question, { ask, name });
    const needsElement = ask !== "count" && assertion.name !== "exist";
    return {
      isMet: holds !== assertion.negated && (elements.length > 0 || !needsElement),
      found: elements.length,
    };
  } catch (error) {
    return { isMet: false, found: 0, error: String(error) };
  }
}
