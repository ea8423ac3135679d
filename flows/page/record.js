// Tells what a person does on a page, and what the page shows in between. src/recorder.rs joins this file
// to the engine's, in an isolated world of its own.

/** The page has to be still for this long before it is described, in milliseconds. */
const STILLNESS = 120;
/** The most messages and texts that one view lists. */
const VIEW_SIZE = 300;
const TYPED_FIELD = `textarea, [contenteditable]:read-write,
  input:not([type=checkbox], [type=radio], [type=file], [type=button], [type=submit], [type=reset], [type=image])`;

/**
 * The frames around this document, innermost first. `null` if one of them cannot be named.
 * @param {Window} view
 * @returns {object | undefined | null}
 */
function frameLocatorOf(view) {
  if (view === view.top) return undefined;
  const [frame, outer] = [view.frameElement, frameLocatorOf(view.parent)];
  if (!frame || outer === null) return null;
  const name = tidy(frame.getAttribute("title") ?? frame.getAttribute("name")) || undefined;
  return { role: "iframe", name, frame: outer };
}

/**
 * A locator that matches the element alone, and where the element lacks a name, how to find it in the markup.
 * @param {Element} element
 */
function subjectOf(element) {
  const [locator, frame] = [locatorFor(element), frameLocatorOf(window)];
  const marks = ["id", "name", "class"].filter((name) => element.getAttribute(name)).slice(0, 1);
  const markup = `<${[element.localName, ...marks.map((name) => `${name}="${element.getAttribute(name)}"`)].join(" ")}>`;
  return {
    locator: locator && frame !== null ? { ...locator, frame } : null,
    markup: markup.toWellFormed(),
    unnamed: !nameOf(element) && (isControl(element) || !textOf(element)),
  };
}

/**
 * What a click on this element works: the control around it, or the nearest thing that can be named.
 * @param {Element} hit
 */
function clickedBy(hit) {
  const chain = [hit, ...ancestorsOf(hit)];
  const label = chain.find((element) => element instanceof HTMLLabelElement);
  return (
    chain.find(isControl) ?? label?.control ?? chain.slice(0, 4).find((element) => locatorFor(element)) ?? hit
  );
}

/** The runs of text that a `text` locator finds exactly once. Longer stretches depend on the markup. */
function uniqueTexts() {
  /** @type {Map<string, { text: string, holders: Element[] }>} */
  const groups = new Map();
  for (const element of pageElements().filter(
    (element) => !is(element, "textarea, head *") && isShown(element),
  )) {
    const runs = childrenOf(element).flatMap((node) => (node instanceof Text ? tidy(node.data) : []));
    for (const text of new Set([textOf(element), ...runs])) {
      if (!text || text.length > LONGEST_NAME) continue;
      const group = groups.get(squeezed(text)) ?? { text: "", holders: [] };
      group.holders.push(element);
      if (runs.includes(text)) group.text = text;
      groups.set(squeezed(text), group);
    }
  }
  const unique = [...groups.values()].filter(({ text, holders }) => text && innermost(holders).length === 1);
  return unique.map(({ text }) => text).slice(0, VIEW_SIZE);
}

/** The headings and dialogs that a locator finds exactly once, with no need of a position. */
function landmarks() {
  // A heading that holds a subtitle or a toolbar has all of that in its name.
  const isPlain = (/** @type {Element} */ element) =>
    roleOf(element) !== "heading" ||
    [element, ...descendantsOf(element)]
      .flatMap(childrenOf)
      .some((node) => node instanceof Text && reads(node.data, nameOf(element)));
  const found = ["alertdialog", "dialog", "heading"]
    .flatMap(withRole)
    .filter(isShown)
    .filter(isPlain)
    .slice(0, VIEW_SIZE);
  const plain = found.map((element) => ({ role: roleOf(element), name: nameOf(element) || undefined }));
  return plain.filter(
    (locator) => (locator.name?.length ?? 0) <= LONGEST_NAME && locate(locator).length === 1,
  );
}

/**
 * @param {(message: string) => void} send
 * @param {string} testId
 */
function record(send, testId) {
  settings.testId = testId;
  const tell = (/** @type {object} */ event) => send(JSON.stringify(event));
  /** @type {Locator | undefined} What the last click worked. */
  let clicked;
  /** @type {{ element: Element, subject: ReturnType<typeof subjectOf> } | undefined} */
  let pressed;
  /** @type {typeof pressed} The field that is being typed into. Its name may change as it fills. */
  let typing;
  /** @type {WeakSet<Element>} A password stays one when the page offers to show it. */
  const masked = new WeakSet();
  let timer = 0;

  const describe = () => {
    if (window !== window.top || !document.body) return;
    const messages = ["alert", "status"].flatMap(withRole).filter(isShown).map(textOf);
    const gone = clicked && locate(clicked).length === 0 ? clicked : null;
    tell({ event: "view", url: location.href, landmarks: landmarks(), texts: uniqueTexts(), messages, gone });
  };
  const describeSoon = () => {
    clearTimeout(timer);
    timer = setTimeout(() => {
      describe();
      forget();
    }, STILLNESS);
  };
  /**
   * @param {string} type
   * @param {(element: Element, event: any) => void} handle
   */
  const on = (type, handle) => {
    const listener = (/** @type {Event} */ event) => {
      const [element] = event.composedPath();
      // Tools that drive a browser choose options and files by events of their own making.
      if (!(element instanceof Element) || !(event.isTrusted || type === "change")) return;
      try {
        if (isSecret(element)) masked.add(element);
        handle(element, event);
      } finally {
        forget();
      }
    };
    addEventListener(type, listener, true);
  };
  /**
   * @param {string} verb
   * @param {ReturnType<typeof subjectOf> | undefined} subject
   * @param {object} [details]
   */
  const act = (verb, subject, details = {}) => {
    [typing, clicked] = [undefined, verb === "click" && subject?.locator ? subject.locator : undefined];
    tell({ event: "action", verb, subject, details });
    describeSoon();
  };

  // A menu may open or close on the way down, so the target is named before the page hears of it.
  on("pointerdown", (hit) => {
    describe();
    const element = clickedBy(hit);
    pressed = { element, subject: subjectOf(element) };
  });
  on("click", (element, event) => {
    if (is(element, "input:is([type=checkbox], [type=radio])")) {
      const subject = pressed?.element === element ? pressed.subject : subjectOf(element);
      return act(is(element, ":checked") ? "check" : "uncheck", subject);
    }
    // A key's click is told as the key, and a click into a field as what is then typed or chosen.
    if (event.detail !== 1 || !pressed || is(pressed.element, "html, body, select, option, [type=file]"))
      return;
    const opensMenu = roleOf(pressed.element) === "combobox" || is(pressed.element, "[readonly]");
    if (is(pressed.element, `${TYPED_FIELD}, input:is([type=checkbox], [type=radio])`) && !opensMenu) return;
    act("click", pressed.subject);
  });
  on("dblclick", () => act("click", pressed?.subject, { double: true }));
  on("contextmenu", () => act("click", pressed?.subject, { right: true }));
  on("drop", (element) => act("drag", pressed?.subject, { to: subjectOf(clickedBy(element)).locator }));
  on("beforeinput", (element) => {
    if (typing?.element === element) return;
    describe();
    typing = { element, subject: subjectOf(element) };
  });
  const typed = (/** @type {Element} */ element) => {
    const field = typing?.element === element ? typing : { element, subject: subjectOf(element) };
    const value = fieldValueOf(element) ?? "";
    act("fill", field.subject, { with: value, masked: masked.has(element) });
    typing = field;
  };
  on("input", (element) => is(element, TYPED_FIELD) && typed(element));
  on("change", (element) => {
    if (element instanceof HTMLSelectElement && isShown(element)) {
      const options = [...element.selectedOptions].map((option) => tidy(option.label));
      act("select", subjectOf(element), { option: element.multiple ? options : options[0] });
    } else if (element instanceof HTMLInputElement && element.files?.length) {
      const subject = isShown(element) ? subjectOf(element) : pressed?.subject;
      act("upload", subject, { content: "a file\n", filename: element.files[0].name });
    } else if (is(element, "input:is([type^=date], [type=time], [type=month], [type=color], [type=range])")) {
      if (isShown(element) && document.activeElement === element) typed(element);
    }
  });
  on("keydown", (element, event) => {
    const held = [event.ctrlKey || event.metaKey ? "Control+" : "", event.shiftKey ? "Shift+" : ""].join("");
    const isWriting = is(element, "textarea, [contenteditable]:read-write");
    const isCommand =
      event.key === "Escape" ||
      (event.key === "Enter" && (!isWriting || held.startsWith("Control"))) ||
      (event.key === " " && roleOf(element) === "button") ||
      (["ArrowDown", "ArrowUp"].includes(event.key) &&
        !isWriting &&
        isControl(element) &&
        !is(element, "select, [type=radio]"));
    if (!isCommand) return;
    describe();
    const own =
      typing?.element === element ? typing.subject : isControl(element) ? subjectOf(element) : undefined;
    act("press", own, { key: held + (event.key === " " ? "Space" : event.key) });
  });

  new MutationObserver(describeSoon).observe(document, {
    subtree: true,
    childList: true,
    attributes: true,
    characterData: true,
  });
  addEventListener("transitionend", describeSoon, true);
  addEventListener("animationend", describeSoon, true);
  describeSoon();
}
