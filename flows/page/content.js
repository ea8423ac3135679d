// What a page shows: which elements can be seen, and what they say.
//
// This file and its neighbours, but for activity.js, share one scope: src/question.rs joins them into a
// selector engine. It runs in an isolated world, so a page that patches built-ins cannot disturb it.

/** Icon fonts draw from the private use areas. The rest are marks with no width. */
const GLYPHS = /[\p{Co}\u00ad\u200b\u2060\ufeff]/gu;
const FOCUSABLE = "a[href], button, input, select, textarea";

/** @type {Map<unknown, unknown>[]} */
const memories = [];

/**
 * Remembers a function's results until `forget`. A page cannot change while one question is answered.
 * @template K, V
 * @param {(key: K) => V} compute
 * @returns {(key: K) => V}
 */
function remembered(compute) {
  const memory = new Map();
  memories.push(memory);
  return (key) => {
    if (!memory.has(key)) memory.set(key, compute(key));
    return memory.get(key);
  };
}

function forget() {
  for (const memory of memories) memory.clear();
}

/**
 * A form's fields take the place of its properties of the same name, such as `matches` or `labels`.
 * @param {Element} element
 * @param {string} selector
 * @returns {boolean}
 */
function is(element, selector) {
  return Element.prototype.matches.call(element, selector);
}

/** @param {string | null | undefined} text */
function tidy(text) {
  return (text ?? "").replace(GLYPHS, "").replace(/\s+/g, " ").trim().toWellFormed().normalize();
}

/** The form in which names are compared. Where spaces fall between elements depends on the markup. */
const squeezed = remembered((/** @type {string} */ text) => tidy(text).replaceAll(" ", ""));

const styleOf = remembered((/** @type {Element} */ element) => getComputedStyle(element));

/**
 * The children as rendered, through shadow roots and slots.
 * @param {Element} element
 * @returns {Node[]}
 */
function childrenOf(element) {
  if (element instanceof HTMLSlotElement && element.assignedNodes().length > 0)
    return element.assignedNodes();
  if (element instanceof HTMLDetailsElement && !element.open) {
    return [...element.children].filter((child) => child.localName === "summary");
  }
  return [...(element.shadowRoot ?? element).childNodes];
}

/**
 * The elements around this one as rendered, nearest first.
 * @type {(element: Element) => Element[]}
 */
const ancestorsOf = remembered((element) => {
  const node = element.assignedSlot ?? element.parentNode;
  const parent = node instanceof ShadowRoot ? node.host : node;
  return parent instanceof Element ? [parent, ...ancestorsOf(parent)] : [];
});

/**
 * @param {Element} outer
 * @param {Element} inner
 */
function holds(outer, inner) {
  return outer === inner || ancestorsOf(inner).includes(outer);
}

/** Every element inside this one, in the page's order. */
const descendantsOf = remembered((/** @type {Element} */ root) => {
  /** @type {Element[]} */
  const found = [];
  const visit = (/** @type {Element} */ parent) => {
    for (const child of childrenOf(parent)) {
      if (!(child instanceof Element)) continue;
      found.push(child);
      visit(child);
    }
  };
  visit(root);
  return found;
});

/** @param {Element} element */
function labelsOf(element) {
  const { labels } = /** @type {HTMLInputElement} */ (element);
  return labels instanceof NodeList ? [...labels] : [];
}

/** Whether the element and all inside it are out of the page's content. */
const isRemoved = remembered((/** @type {Element} */ element) => {
  if (["script", "style", "noscript", "template"].includes(element.localName)) return true;
  if (styleOf(element).display === "none") return true;
  // `aria-hidden` is believed only of decoration: old modals keep it while they are open.
  const isDecoration = () => !is(element, FOCUSABLE) && !element.querySelector(FOCUSABLE);
  return element.getAttribute("aria-hidden") === "true" && isDecoration();
});

/** @type {(element: Element) => boolean} */
const isDrawn = remembered((element) => {
  if (isRemoved(element) || ancestorsOf(element).some(isRemoved)) return false;
  if (styleOf(element).visibility !== "visible") return false;
  const box = element.getBoundingClientRect();
  if (box.width > 0 && box.height > 0) return element.checkVisibility();
  // A box of floats has no height, and yet shows them.
  if (styleOf(element).overflow !== "visible") return false;
  return childrenOf(element).some((child) =>
    child instanceof Element
      ? isDrawn(child)
      : styleOf(element).display === "contents" && child instanceof Text && tidy(child.data) !== "",
  );
});

/**
 * Whether a person can see it. A styled checkbox or file field hides its input and shows the label.
 * @param {Element} element
 */
function isShown(element) {
  if (isDrawn(element)) return true;
  return (
    is(element, "input:is([type=checkbox], [type=radio], [type=file])") && labelsOf(element).some(isDrawn)
  );
}

/**
 * The visible text, with a line break around each block.
 * @type {(element: Element) => string}
 */
const rawTextOf = remembered((element) => {
  if (isRemoved(element)) return "";
  if (element.localName === "br") return "\n";
  const style = styleOf(element);
  const isVisible = style.visibility === "visible";
  let text = "";
  if (isButtonInput(element)) {
    text = isVisible ? /** @type {HTMLInputElement} */ (element).value : "";
  } else if (!is(element, "select, textarea, iframe, svg title, svg desc")) {
    for (const child of childrenOf(element)) {
      if (child instanceof Element) text += rawTextOf(child);
      else if (child instanceof Text && isVisible) text += child.data.replace(/\s+/g, " ");
    }
  }
  // A rewrite may turn a link into a button or back, so both stand apart from their neighbours.
  const isApart = style.display.startsWith("inline-") || element.localName === "a";
  if (!style.display.startsWith("inline") && style.display !== "contents") return `\n${text}\n`;
  return isApart ? ` ${text} ` : text;
});

const textOf = remembered((/** @type {Element} */ element) => tidy(rawTextOf(element)));

/** @param {Element} element */
function linesOf(element) {
  return rawTextOf(element).split("\n").map(tidy).filter(Boolean);
}

/** @param {Element} element */
function isButtonInput(element) {
  return element instanceof HTMLInputElement && ["button", "submit", "reset"].includes(element.type);
}
