// What a region shows, as markup that yardstick reads as it reads any page.

const VOID_ELEMENTS = ["area", "br", "col", "embed", "hr", "img", "input", "source", "track", "wbr"];

/** Elements whose content the parser would not read as markup, or that have none to show. */
const OPAQUE_ELEMENTS = ["iframe", "textarea"];

/** The state that the browser has settled, and that the reader must not work out again. */
const SETTLED_ATTRIBUTES = ["hidden", "yardstick-block", "yardstick-control"];

/** @param {string} text */
function escaped(text) {
  return text.toWellFormed().replace(/[&<"]/g, (character) => `&#${character.charCodeAt(0)};`);
}

/**
 * A field's value is in its description, and a password's is nowhere.
 * @param {Element} element
 * @returns {string[][]}
 */
function attributesOf(element) {
  const names = Element.prototype.getAttributeNames.call(element);
  const isKept = (/** @type {string} */ name) =>
    !SETTLED_ATTRIBUTES.includes(name) &&
    !(name === "value" && element instanceof HTMLInputElement && !isButtonInput(element));
  const attributes = names
    .filter(isKept)
    .map((name) => [name, Element.prototype.getAttribute.call(element, name) ?? ""])
    .filter(([name, value]) => name !== "style" || !/display|visibility/i.test(value));
  const { display } = styleOf(element);
  if (!display.startsWith("inline") && display !== "contents") attributes.push(["yardstick-block", ""]);
  if (isListed(element) && isShown(element)) {
    attributes.push(["yardstick-control", JSON.stringify(entryFor(element))]);
  }
  return attributes;
}

/**
 * An element that is not shown leaves nothing, unless it is a script, which sent text may have made, or a
 * field that its label stands for.
 * @param {Element} element
 * @returns {string}
 */
function markupOf(element) {
  const name = element.localName;
  const isScript = name === "script";
  if (isRemoved(element) && !isScript && !isShown(element)) return "";
  const attributes = attributesOf(element).map(([key, value]) => ` ${key}="${escaped(value)}"`);
  const start = `<${name}${attributes.join("")}>`;
  if (isScript)
    return `${start}${element.textContent.toWellFormed().replace(/<(?=\/script|!--)/gi, "<\\")}</script>`;
  if (VOID_ELEMENTS.includes(name)) return start;

  const isVisible = styleOf(element).visibility === "visible";
  const inside = (OPAQUE_ELEMENTS.includes(name) ? [] : childrenOf(element)).map((child) => {
    if (child instanceof Element) return markupOf(child);
    return child instanceof Text && isVisible ? escaped(child.data) : "";
  });
  // A rewrite may turn a link into a button or back, so both stand apart from their neighbours.
  const gap = styleOf(element).display.startsWith("inline-") || name === "a" ? " " : "";
  return `${gap}${start}${inside.join("")}</${name}>${gap}`;
}
