// The selector engine. Its selector is a question in JSON.

/**
 * @typedef {object} Question
 * @property {string} ask
 * @property {string} testId
 * @property {Locator} locator
 * @property {string} [attribute]
 * @property {boolean} [thorough]
 */

/** How many elements a failure lists. */
const LISTED = 6;
/** How long a page may take to load its images before it is used without them, in milliseconds. */
const LOAD_PATIENCE = 2000;

/**
 * @param {Element} element
 * @param {Question} question
 */
function inspect(element, { attribute }) {
  return {
    text: textOf(element),
    value: fieldValueOf(element),
    attribute: attribute ? element.getAttribute(attribute) : null,
    options: optionsOf(element) ?? null,
    states: statesOf(element),
    secret: isSecret(element),
    takes_files: is(element, "input[type=file]"),
    veiled: isVeiled(handleOf(element)),
  };
}

/**
 * Whether the page has work in hand that no request shows.
 * @param {boolean} thorough Also count animations, and timers that no input started.
 */
function isBusy(thorough) {
  const timing = /** @type {PerformanceNavigationTiming | undefined} */ (
    performance.getEntriesByType("navigation")[0]
  );
  const parsedAt = timing?.domInteractive || performance.now();
  if (document.readyState !== "complete" && performance.now() - parsedAt < LOAD_PATIENCE) return true;
  const endsSoon = (/** @type {Animation} */ animation) =>
    animation.playState === "running" && Number(animation.effect?.getComputedTiming().endTime) <= 1000;
  if (thorough && document.getAnimations().some(endsSoon)) return true;
  // activity.js lives in the page's own world, which only events reach.
  return !dispatchEvent(
    new Event(thorough ? "yardstick-stirring" : "yardstick-reacting", { cancelable: true }),
  );
}

/**
 * The elements that `hide` took off the page, each with its `style` attribute.
 * @type {Map<Element, string | null>}
 */
const hidden = new Map();

/** @param {Locator} locator */
function hide(locator) {
  for (const element of locate(locator).flatMap((match) => [match, handleOf(match)])) {
    if (!hidden.has(element)) hidden.set(element, element.getAttribute("style"));
  }
  for (const element of hidden.keys()) {
    /** @type {HTMLElement} */ (element).style.setProperty("display", "none", "important");
  }
  return hidden.size;
}

function show() {
  for (const [element, style] of hidden) {
    // Unlike the attribute, this is allowed under any content security policy.
    /** @type {HTMLElement} */ (element).style.cssText = style ?? "";
    if (style === null) element.removeAttribute("style");
  }
  hidden.clear();
  return 0;
}

/** @type {Record<string, (question: Question) => unknown>} */
const ANSWERS = {
  count: ({ locator }) => locate(locator).length,
  inspect: (question) => locate(question.locator).map((element) => inspect(element, question)),
  busy: ({ thorough }) => isBusy(Boolean(thorough)),
  hide: ({ locator }) => hide(locator),
  show,
  outline: () => outlineOf(document.documentElement).join("\n"),
  look: () => usablesOf(notableElements()),
  snapshot: ({ locator }) =>
    (locator ? locate(locator) : [document.body ?? document.documentElement]).map(snapshotOf),
  markup: ({ locator }) =>
    (locator ? locate(locator) : [document.body ?? document.documentElement]).map(markupOf),
  explain: ({ locator }) => {
    const matches = locate(locator);
    const { nearest, ...miss } = matches.length > 0 ? { nearest: matches } : missOf(locator);
    return { count: matches.length, listed: usablesOf(nearest.slice(0, LISTED)), ...miss };
  },
};

/**
 * Gives the elements to act on, or else one detached element whose text is the answer. That is the only
 * way out of the isolated world, and Playwright asks again by itself if the page navigates meanwhile.
 * @param {Node} _root
 * @param {string} selector
 * @returns {Element[]}
 */
function queryAll(_root, selector) {
  /** @type {Question} */
  const question = JSON.parse(selector);
  settings.testId = question.testId;
  try {
    if (question.ask === "element") return locate(question.locator);
    if (question.ask === "handle") return locate(question.locator).map(handleOf);
    if (!document.documentElement) return [];
    const envelope = document.createElement("output");
    envelope.textContent = JSON.stringify(ANSWERS[question.ask](question));
    return [envelope];
  } finally {
    forget();
  }
}
