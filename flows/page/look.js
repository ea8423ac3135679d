// Writing locators for elements, and finding what a failed one may have meant.

/** Longer texts make poor locators. */
const LONGEST_NAME = 80;
const CONTAINER_ROLES = [
  "heading",
  "row",
  "listitem",
  "dialog",
  "alertdialog",
  "article",
  "group",
  "form",
  "region",
  "navigation",
  "menu",
  "tabpanel",
  "table",
  "banner",
  "contentinfo",
  "complementary",
  "main",
];

/** What suits a `snapshot`. */
const REGION_ROLES = ["main", "dialog", "alertdialog", "region", "article", "form", "table", "tabpanel"];
/** How many items of a closed menu are named. */
const MENU_SAMPLE = 8;

/**
 * The ways to name the element by itself, best first.
 * @param {Element} element
 * @returns {Locator[]}
 */
function plainLocatorsFor(element) {
  const [role, name] = [roleOf(element), nameOf(element)];
  const attributes = [
    ["placeholder", "placeholder"],
    ["title", "title"],
    ["test_id", settings.testId],
  ];
  return [
    ...(role && name ? [{ role, name }] : []),
    ...captionsOf(element).map((label) => ({ label })),
    ...attributes.flatMap(([key, attribute]) => {
      const value = tidy(element.getAttribute(attribute));
      return value ? [{ [key]: value }] : [];
    }),
    ...(role && !name ? [{ role }] : []),
    ...(!role && textOf(element) ? [{ text: textOf(element) }] : []),
  ];
}

/** The locators that match this container alone. */
const scopesFor = remembered((/** @type {Element} */ container) => {
  const [role, name] = [roleOf(container), nameOf(container)];
  /** @type {Locator[]} */
  const options = ["heading", "row", "listitem"].includes(role)
    ? []
    : [{ role }, ...(name ? [{ role, name }] : [])];
  // Numbers are often ids or counts, which differ between runs.
  const parts = [...descendantsOf(container).filter(isControl).map(textOf), ...linesOf(container)];
  const texts = [...new Set(parts)].filter((text) => text.length > 1 && text.length <= LONGEST_NAME);
  texts.sort((a, b) => Number(/\d/.test(a)) - Number(/\d/.test(b)));
  options.push(...texts.slice(0, 8).map((containing) => ({ role, containing })));
  return options.filter((option) => isOnly(narrowed(option), container)).slice(0, 1);
});

/**
 * @param {Element[]} matches
 * @param {Element} element
 */
function isOnly(matches, element) {
  return matches.length === 1 && matches[0] === element;
}

/**
 * The simplest locator that matches this element alone. A position is the last resort.
 * @param {Element} element
 * @returns {Locator | undefined}
 */
function locatorFor(element) {
  const fits = (/** @type {Locator} */ locator) => isOnly(locate(locator), element);
  const plain = plainLocatorsFor(element);
  const simple = plain.find(fits);
  if (simple || plain.length === 0) return simple;
  const containers = ancestorsOf(element).filter((ancestor) => CONTAINER_ROLES.includes(roleOf(ancestor)));
  const scopes = containers.flatMap(scopesFor);
  const column = columnHeadersOf(element).map(textOf).find(Boolean);
  const options = [
    ...(roleOf(element) && !nameOf(element) ? scopesFor(element) : []),
    ...scopes.flatMap((within) => plain.map((locator) => ({ ...locator, within }))),
    ...(column ? [undefined, ...scopes].map((within) => ({ ...plain[0], column, within })) : []),
  ];
  const nearest = { ...plain[0], within: scopes[0] };
  const nth = locate(nearest).indexOf(element) + 1;
  return options.find(fits) ?? (nth > 0 ? { ...nearest, nth } : undefined);
}

/**
 * The texts of the items that would show if this control were opened.
 * @param {Element} control
 */
function closedItemsOf(control) {
  const menu = document.getElementById(control.getAttribute("aria-controls") ?? "") ?? control;
  const items = descendantsOf(menu).filter(
    (item) => is(item, "[role^=menuitem], [role=option]") && !isShown(item),
  );
  return items.map((item) => tidy(item.textContent)).filter((text) => text && text.length <= LONGEST_NAME);
}

/**
 * What tells the element from its neighbours, besides its locator.
 * @param {Element} element
 */
function noteOn(element) {
  const { name, url, value, checked, disabled } = entryFor(element);
  const items = isControl(element) ? closedItemsOf(element) : [];
  const notes = [
    !name && isControl(element) && "no name",
    url && `to ${url.replace(location.origin, "")}`,
    value && `holds ${JSON.stringify(value.slice(0, LONGEST_NAME).toWellFormed())}`,
    items.length > 0 &&
      `opens ${items.slice(0, MENU_SAMPLE).join(" | ")}${items.length > MENU_SAMPLE ? " | …" : ""}`,
    REGION_ROLES.includes(roleOf(element)) && "a region for `snapshot`",
    checked && "checked",
    disabled && "disabled",
    isVeiled(element) && "under a modal",
  ];
  return notes.filter(Boolean).join(", ");
}

/** @param {Element[]} elements */
function usablesOf(elements) {
  return elements.flatMap((element) => {
    const locator = locatorFor(element);
    return locator ? [{ locator, note: noteOn(element) }] : [];
  });
}

/** What a flow would act on or check, including what only a script makes clickable. */
function notableElements() {
  const roles = ["heading", "alert", "status", "iframe", ...REGION_ROLES];
  const isPointer = (/** @type {Element} */ element) => styleOf(element).cursor === "pointer";
  const isScripted = (/** @type {Element} */ element) =>
    is(element, "[onclick], [draggable=true]") ||
    (isPointer(element) && !is(element, "label") && !ancestorsOf(element).some(isPointer));
  return pageElements()
    .filter(isShown)
    .filter((element) => isControl(element) || roles.includes(roleOf(element)) || isScripted(element));
}

/**
 * The share of letter pairs that two texts have in common, from 0 to 1.
 * @param {string} first
 * @param {string} second
 */
function likeness(first, second) {
  const pairsOf = (/** @type {string} */ text) => {
    const letters = [...` ${squeezed(text).toLowerCase()} `];
    return new Set(letters.slice(1).map((letter, index) => letters[index] + letter));
  };
  const [a, b] = [pairsOf(first), pairsOf(second)];
  return (2 * [...a].filter((pair) => b.has(pair)).length) / (a.size + b.size);
}

/**
 * Why a locator matches nothing: the part of it that fails, and the elements that come nearest.
 * @param {Locator} locator
 * @returns {{ missing: Locator, hidden: boolean, nearest: Element[] }}
 */
function missOf(locator) {
  const { within, containing, column, nth, ...plain } = locator;
  if (within && locate(within).length === 0) return missOf(within);
  const miss = { missing: locator, hidden: false };
  if (within || containing || column || nth) {
    const wider = [{ ...locator, nth: undefined }, { ...plain, within }, plain].map(locate);
    const nearest = wider.find((matches) => matches.length > 0);
    if (nearest) return { ...miss, nearest };
  }
  const { role, ...texts } = plain;
  const [wanted = ""] = Object.values(texts);
  const hasOwnText = (/** @type {Element} */ element) =>
    childrenOf(element).some((node) => node instanceof Text && tidy(node.data)) &&
    !ancestorsOf(element).some(isControl);
  const scored = pageElements()
    .filter(
      (element) =>
        (isControl(element) || roleOf(element) === role || hasOwnText(element)) && isShown(element),
    )
    .map((element) => {
      const text = nameOf(element) || textOf(element);
      const isPart = tidy(text).toLowerCase().includes(tidy(wanted).toLowerCase());
      const score = wanted ? Math.max(likeness(text, wanted), isPart ? 0.5 : 0) : 0;
      return { element, score: score + (roleOf(element) === role ? 0.2 : 0) };
    })
    .sort((a, b) => b.score - a.score);
  const near = scored.filter(({ score }) => score >= 0.45);
  const nearest = near.length > 0 ? near : scored.filter(({ element }) => roleOf(element) === role);
  return { ...miss, hidden: candidatesFor(plain).length > 0, nearest: nearest.map(({ element }) => element) };
}
