// Says as a flow's step what an old test does to an element, or reads from it. src/translation.rs joins this file
// to the engine's and the recorder's.

/**
 * @typedef {object} Inquiry
 * @property {string} ask
 * @property {string} testId
 * @property {Element[]} elements What the old test's selector found, or what it picked from that.
 * @property {Element[]} [peers] All that the selector found, if the test picked by position.
 * @property {Locator[]} kept The locators that were kept for this selector. One that fits is used.
 * @property {string[]} typed What the test has typed. Numbers in that are no ids.
 * @property {string} [selector] The old test's selector.
 * @property {string} [name] The attribute, the state, or the words that are asked for.
 * @property {Query} [query] A Cypress query, which gives `elements` and `peers`.
 * @property {Assertion} [assertion] What Cypress asserts of them.
 */

/**
 * @typedef {object} Finding
 * @property {object} [check] The step that checks the same.
 * @property {Locator} [locator] What the selector stands for, to keep.
 * @property {boolean} [absent] Nothing of it shows.
 * @property {Locator} [guess] What may then stand for it.
 * @property {string} [why] Why no step checks the same.
 * @property {object} [standIn] The step that then comes nearest.
 */

const BY_POSITION = "the old test told it by its place";
/** A text of at most so many words does not say what it is about. */
const SHORT_VALUE = 3;
/** Ids, dates, times and ages. Other numbers are taken for counts. */
const VOLATILE = /\d{4}|#\d|\d[:/-]\d|\d\.\d+\.\d|\b(?=[a-f]*\d)[\da-f]{7,}\b|\bago\b/;

const ASSERTED =
  /[:[@](?:aria-)?(href|src|value|readonly|required|checked|disabled|enabled|selected|expanded|pressed)\b/g;

/** @type {Inquiry} */
let inquiry;

/** @param {string} text */
function isLasting(text) {
  return !VOLATILE.test(inquiry.typed.reduce((rest, own) => rest.replaceAll(tidy(own), " "), text));
}

/**
 * The locator as a flow needs it: with its frame, and with a reason for each position.
 * @param {Locator} locator
 * @returns {Locator}
 */
function finished(locator) {
  /** @type {(part: Locator) => Locator} */
  const explained = (part) => ({
    role: part.role,
    ...part,
    within: part.within && explained(part.within),
    reason: part.nth === undefined ? undefined : (part.reason ?? "only its place tells it apart"),
  });
  return Object.assign(explained(locator), { frame: frameLocatorOf(window) ?? undefined });
}

/**
 * A locator of this element alone, with no text in it that changes from run to run.
 * @param {Element} element
 * @returns {Locator | undefined}
 */
function lastingLocatorFor(element) {
  const role = roleOf(element);
  const isFit = (/** @type {Locator | undefined} */ locator) =>
    locator !== undefined &&
    isLasting(JSON.stringify(locator)) &&
    // All the text of a box with several things in it changes with any of them.
    (locator.text === undefined ||
      (linesOf(element).length === 1 && !descendantsOf(element).some(isControl))) &&
    (locator.name ?? locator.text ?? "").length <= LONGEST_NAME &&
    isOnly(locate(locator), element);
  const kept = inquiry.kept.find((locator) => isOnly(locate(locator), element));
  // A paragraph is known by what it says, which outlives its role.
  const isProse = role && !nameOf(element) && !isControl(element) && !CONTAINER_ROLES.includes(role);
  const own = kept ?? (isProse ? [{ text: textOf(element) }].find(isFit) : undefined) ?? locatorFor(element);
  if (kept || isFit(own)) return own;
  if (!role) return undefined;
  const nth = locate({ role }).indexOf(element) + 1;
  return [{ role }, ...scopesFor(element), ...(nth > 0 ? [{ role, nth }] : [])].find(isFit);
}

/**
 * The locator that matches just these elements, or just one element around each.
 * @param {Element[]} elements
 * @returns {{ locator: Locator, members: Element[] } | undefined}
 */
function groupFor(elements) {
  for (let level = 0; level < 4; level += 1) {
    const members = elements.map((element) => [element, ...ancestorsOf(element)][level]);
    if (!members.every(Boolean) || new Set(members).size < elements.length) break;
    const fits = (/** @type {Locator} */ locator) => {
      const matches = locate(locator);
      return matches.length === members.length && matches.every((match, index) => match === members[index]);
    };
    const role = roleOf(members[0]);
    const common = ancestorsOf(members[0]).filter((outer) => members.every((member) => holds(outer, member)));
    const scopes = common.filter(roleOf).flatMap((outer) => {
      const [kind, name] = [{ role: roleOf(outer) }, nameOf(outer)];
      return [kind, ...(name ? [{ ...kind, name }] : []), { ...kind, nth: locate(kind).indexOf(outer) + 1 }];
    });
    const own = role ? [{ role }, ...scopes.map((within) => ({ role, within }))] : [];
    const alike = members.length > 1 ? plainLocatorsFor(members[0]) : [];
    const locator = [...inquiry.kept, ...own, ...alike].find(fits);
    if (locator) return { locator, members };
  }
  return undefined;
}

/**
 * The member of the inquiry's peers that holds `element`, by its position.
 * @param {Element} element
 */
function placeOf(element) {
  const peers = (inquiry.peers ?? []).filter(isShown);
  const group = peers.length > 1 ? groupFor(peers) : undefined;
  const index = group?.members.findIndex((member) => holds(member, element)) ?? -1;
  if (!group || index < 0) return undefined;
  return { holder: group.members[index], locator: { ...group.locator, nth: index + 1, reason: BY_POSITION } };
}

/**
 * Freezes the smallest region around the element that a locator can name.
 * @param {Element} element
 */
function snapshotAround(element) {
  for (const region of [element, ...ancestorsOf(element)].filter(roleOf)) {
    const place = placeOf(region);
    const locator = place?.holder === region ? place.locator : lastingLocatorFor(region);
    if (locator) return { snapshot: finished(locator) };
  }
  return window === window.top ? { snapshot: "page" } : undefined;
}

/**
 * The text that stands next to the element on one side, and what holds both.
 * @param {Element} element
 * @param {-1 | 1} side
 */
function neighbourOf(element, side) {
  for (const [index, holder] of ancestorsOf(element).entries()) {
    const siblings = childrenOf(holder);
    const own = siblings.indexOf([element, ...ancestorsOf(element)][index]);
    const nodes = side < 0 ? siblings.slice(0, own) : siblings.slice(own + 1);
    const raw = nodes.map((it) =>
      it instanceof Element ? rawTextOf(it) : it instanceof Text ? it.data.replace(/\s+/g, " ") : "",
    );
    const line = raw
      .join("")
      .split("\n")
      .map(tidy)
      .filter(Boolean)
      .at(side < 0 ? -1 : 0);
    const words = line?.split(" ") ?? [];
    if (line)
      return { holder, text: (side < 0 ? words.slice(-SHORT_VALUE) : words.slice(0, SHORT_VALUE)).join(" ") };
  }
  return undefined;
}

/**
 * A short value such as "Open" could show anywhere, so a locator made of it is tied to the words next to it.
 * @param {Element} element
 * @param {Locator} locator
 * @returns {Locator}
 */
function anchored(element, locator) {
  const text = textOf(element);
  if (isListed(element) || text.split(" ").length > SHORT_VALUE) return locator;
  const options = /** @type {const} */ ([-1, 1]).flatMap((side) => {
    const next = neighbourOf(element, side);
    if (!next || !isLasting(next.text)) return [];
    const role = [next.holder, ...ancestorsOf(next.holder)].map(roleOf).find(Boolean) ?? "document";
    return [
      {
        ...locator,
        within: { role, containing: side < 0 ? `${next.text} ${text}` : `${text} ${next.text}` },
      },
    ];
  });
  return options.find((option) => isOnly(locate(option), element)) ?? locator;
}

/**
 * @param {Element} element
 * @returns {Finding}
 */
function textCheck(element) {
  const text = textOf(element);
  const hasAge = element.querySelector("time, [datetime]") !== null || is(element, "time, [datetime]");
  if (text.length <= LONGEST_NAME && isLasting(text) && !hasAge) {
    const place = placeOf(element);
    if (place && textOf(place.holder) === text)
      return { check: { see: finished(place.locator), value: text } };
    const inPlace = place && { text, within: place.locator };
    if (inPlace && locate(inPlace).length === 1) return { check: { see: finished(inPlace) } };
    const peers = (inquiry.peers ?? []).filter(isShown);
    if (peers.length > 1 && !place) return regionCheck(peers);
    const inner = text ? descendantsOf(element).filter((it) => textOf(it) === text) : [];
    const alike = [element, ...inner].filter((it) => isShown(it) && fieldValueOf(it) === null);
    for (const one of [...alike.filter(roleOf), ...alike.reverse()]) {
      const locator = place ? undefined : lastingLocatorFor(one);
      if (!locator) continue;
      const value = reads(locator.name ?? locator.text ?? null, text) ? undefined : text;
      return {
        locator,
        check: { see: finished(value === undefined ? anchored(one, locator) : locator), value },
      };
    }
  }
  if (!text && fieldValueOf(element) !== null) return { why: "a field has no text, so this could not fail" };
  const check = snapshotAround(element);
  return check ? { check } : { why: "no locator finds it" };
}

/**
 * A check that the element has these words in it.
 * @param {Element} element
 * @param {string} words
 * @returns {Finding}
 */
function wordsCheck(element, words) {
  const holders = [element, ...descendantsOf(element)].filter((it) => textOf(it).includes(tidy(words)));
  const [smallest = element] = innermost(holders.filter(isShown));
  const text = textOf(smallest);
  if (text.length > LONGEST_NAME || !isLasting(text)) {
    const role = [smallest, ...ancestorsOf(smallest)].map(roleOf).find(Boolean) ?? "document";
    const locator = { role, containing: tidy(words) };
    if (locate(locator).length === 1 && !placeOf(element))
      return { locator, check: { see: finished(locator) } };
  }
  return textCheck(smallest);
}

/**
 * A check that the element shows, by something in it if it cannot be named itself.
 * @param {Element} element
 * @returns {Finding}
 */
function presenceCheck(element) {
  if (!isShown(element)) return { why: "it is in the markup, but does not show" };
  // A selector such as `button:enabled` or `a[href="/next"]` asserts something of what it finds.
  const last = inquiry.selector?.split(/ >> |\)\.(?=get|find)/).at(-1) ?? "";
  const asserted = [...last.matchAll(ASSERTED)].map(([, name]) => name);
  const attribute = asserted.find((name) => /^(href|src|value|readonly|required)$/.test(name));
  if (attribute && element.hasAttribute(attribute)) return attributeCheck(element, attribute);
  const states = Object.entries(statesOf(element)).filter(
    ([name, is]) => is !== null && asserted.includes(name),
  );
  if (states.length > 0) return stateCheck(element, Object.fromEntries(states));
  const parts = descendantsOf(element).filter((part) => isShown(part) && (textOf(part) || isControl(part)));
  for (const one of [element, ...parts.filter(isListed).slice(0, 8), ...innermost(parts).slice(0, 8)]) {
    const locator = lastingLocatorFor(one);
    if (locator) return { locator, check: { see: finished(locator) } };
  }
  return { why: "it has no role and no text" };
}

/**
 * A check that the element does not show.
 * @param {Element | undefined} element
 * @returns {Finding}
 */
function absenceCheck(element) {
  const [role, text] = element ? [roleOf(element), tidy(element.textContent)] : [];
  const name = element && nameOf(element);
  const guess = role && name ? { role, name } : text && text.length <= LONGEST_NAME ? { text } : undefined;
  return { absent: true, guess: guess && locate(guess).length === 0 ? finished(guess) : undefined };
}

/**
 * @param {Element} element
 * @param {object} expectation
 * @returns {Finding}
 */
function stateCheck(element, expectation) {
  const locator = isShown(element) ? lastingLocatorFor(element) : undefined;
  return locator
    ? { locator, check: { see: finished(locator), ...expectation } }
    : { why: "no locator finds it" };
}

/**
 * A check of an attribute, a property or a state, by what a person sees of it.
 * @param {Element} element
 * @param {string} name
 * @returns {Finding}
 */
function attributeCheck(element, name) {
  if (["innerText", "textContent"].includes(name)) return textCheck(element);
  const list = element instanceof HTMLOptionElement && element.selected && element.closest("select");
  if (list && ["selected", "value"].includes(name)) return attributeCheck(list, "value");
  const value = fieldValueOf(element);
  if (name === "value" && isSecret(element) && value) return { why: "it is a password" };
  if (name === "value" && value !== null && isLasting(value)) return stateCheck(element, { value });
  const states = statesOf(element);
  const state = name === "selected" && states.checked !== null ? "checked" : name.replace(/^aria-/, "");
  if (typeof states[state] === "boolean" && !is(element, "option"))
    return stateCheck(element, { [state]: states[state] });
  const check = isShown(element) ? snapshotAround(element) : undefined;
  const isFrozen = [
    "value",
    "href",
    "src",
    "alt",
    "title",
    "placeholder",
    "innerHTML",
    "readonly",
    "required",
  ].includes(name);
  if (check && isFrozen) return { check };
  return { why: `\`${name}\` is markup, which a rewrite may change`, standIn: check };
}

/**
 * @param {Element[]} elements
 * @returns {Finding}
 */
function countCheck(elements) {
  const shown = elements.filter(isShown);
  if (elements.length === 0) return absenceCheck(undefined);
  if (shown.length === 0) return { why: "they are in the markup, but do not show" };
  const group = groupFor(shown);
  if (group) return { locator: group.locator, check: { see: finished(group.locator), count: shown.length } };
  return shown.length === 1 ? presenceCheck(shown[0]) : regionCheck(shown);
}

/**
 * Freezes the region that holds all of the elements.
 * @param {Element[]} elements
 * @returns {Finding}
 */
function regionCheck(elements) {
  const region = ancestorsOf(elements[0]).find((outer) => elements.every((element) => holds(outer, element)));
  const check = region && snapshotAround(region);
  return check ? { check } : { why: "no locator finds just these" };
}

/**
 * What a step needs to know of the element that it acts on.
 * @param {Element} hit
 */
function controlOf(hit) {
  const form = hit instanceof HTMLFormElement ? hit : undefined;
  const button = form?.querySelector("[type=submit], button:not([type])");
  const list = hit.closest("select");
  const element = list ?? button ?? (isControl(hit) ? hit : clickedBy(hit));
  const locator = lastingLocatorFor(element) ?? locatorFor(element);
  const options = list ? [...list.options] : [];
  const named = options.find((option) => [option.value, tidy(option.label)].includes(inquiry.name ?? "\n"));
  const chosen = options.filter((option) => option === (named ?? hit) || (list?.multiple && option.selected));
  return {
    locator: locator && frameLocatorOf(window) !== null ? finished(locator) : undefined,
    markup: subjectOf(element).markup,
    value: list ? null : is(element, TYPED_FIELD) ? (fieldValueOf(element) ?? "") : null,
    checked: is(element, "input:is([type=checkbox], [type=radio])") ? is(element, ":checked") : null,
    isRadio: is(element, "[type=radio]"),
    options: list ? chosen.map((option) => tidy(option.label)) : null,
    isMasked: isSecret(element),
    isMultiline: is(element, "textarea, [contenteditable]"),
    takesFiles: is(element, "input[type=file]"),
  };
}

/** @type {Record<string, (elements: Element[], name: string) => Finding | { control: object }>} */
const TRANSLATIONS = {
  page: () => ({}),
  control: ([element]) => ({ control: controlOf(element) }),
  presence: ([element]) => presenceCheck(element),
  absence: ([element]) => absenceCheck(element),
  text: ([element]) => (isShown(element) ? textCheck(element) : absenceCheck(element)),
  texts: (elements) => regionCheck(elements),
  words: ([element], words) => wordsCheck(element, words),
  attribute: ([element], name) => attributeCheck(element, name),
  count: (elements) => countCheck(elements),
};

/**
 * Answers a question, and says what page it was asked on.
 * @param {Inquiry} question
 */
function translate(question) {
  inquiry = question;
  settings.testId = question.testId;
  const outcome = question.query ? runQuery(question) : { isMet: true };
  const answer = outcome.isMet ? TRANSLATIONS[inquiry.ask](inquiry.elements, inquiry.name ?? "") : {};
  const page = {
    url: window === window.top ? location.href : "",
    names: [
      document.title,
      ...[...document.querySelectorAll("h1, h2, [role=heading]")].slice(0, 4).map(textOf),
    ],
    asksPassword: [...document.querySelectorAll("input[type=password]")].some(isShown),
  };
  const isRoot = inquiry.elements.some((element) => is(element, "html, body"));
  const isOption = inquiry.elements.some((element) => is(element, "option"));
  const locator = "locator" in answer && answer.locator ? finished(answer.locator) : undefined;
  return JSON.stringify({ ...outcome, ...answer, locator, isOption, isRoot, page });
}
