// What lies over what. Old modals have no role, so they are known by their geometry.

/** The part of the viewport that a layer must span to be a modal's backdrop. */
const VEIL_SHARE = 0.9;

/**
 * The part of the element's box that is in the viewport.
 * @param {Element} element
 */
function boxInView(element) {
  const box = element.getClientRects()[0] ?? element.getBoundingClientRect();
  const [x, y] = [Math.max(box.left, 0), Math.max(box.top, 0)];
  return { x, y, width: Math.min(box.right, innerWidth) - x, height: Math.min(box.bottom, innerHeight) - y };
}

/**
 * The elements at the middle of this one, topmost first.
 * @param {Element} element
 */
function stackAt(element) {
  const { x, y, width, height } = boxInView(element);
  if (width <= 0 || height <= 0) return [];
  const root = /** @type {Document | ShadowRoot} */ (element.getRootNode());
  return root.elementsFromPoint(x + width / 2, y + height / 2);
}

/**
 * The positioned layers over the element. One that is scrolled out of view lies as deep as the nearest
 * ancestor that is in view.
 */
const layersOver = remembered((/** @type {Element} */ element) => {
  for (const probe of [element, ...ancestorsOf(element)]) {
    const stack = stackAt(probe);
    if (!stack.includes(probe)) continue;
    const above = stack.slice(0, stack.indexOf(probe)).flatMap((hit) => [hit, ...ancestorsOf(hit)]);
    const isLayer = (/** @type {Element} */ other) =>
      ["fixed", "absolute"].includes(styleOf(other).position) &&
      !holds(other, element) &&
      !holds(element, other);
    return { inView: probe === element, layers: [...new Set(above)].filter(isLayer) };
  }
  return { inView: false, layers: [] };
});

/**
 * Whether a modal keeps the element from being used.
 * @param {Element} element
 */
function isVeiled(element) {
  const modals = [...document.querySelectorAll("dialog:modal")];
  if (modals.length > 0) return !modals.some((modal) => holds(modal, element));
  if (element.closest("[inert]")) return true;
  return layersOver(element).layers.some((layer) => {
    const { width, height } = boxInView(layer);
    return width >= innerWidth * VEIL_SHARE && height >= innerHeight * VEIL_SHARE;
  });
}

/**
 * Drops the matches that are covered, as long as one is not. A lone covered match stays, or `gone` would
 * pass behind any loading overlay.
 * @param {Element[]} matches
 */
function uncovered(matches) {
  if (matches.length < 2) return matches;
  const isUnderRival = (/** @type {Element} */ match) => {
    const { inView, layers } = layersOver(match);
    return inView && layers.some((layer) => matches.some((rival) => holds(layer, rival)));
  };
  const open = matches.filter((match) => !isVeiled(match) && !isUnderRival(match));
  return open.length > 0 ? open : matches;
}

/**
 * What a pointer must hit to work the element: its label, if a styled checkbox hides it behind that.
 * @param {Element} element
 */
function handleOf(element) {
  if (!is(element, "input:is([type=checkbox], [type=radio])")) return element;
  return stackAt(element)[0] === element ? element : (labelsOf(element).find(isDrawn) ?? element);
}
