// Roles, names, values and states, after HTML-AAM and the accessible name computation. Where old markup
// falls short of those, this gives what a person would see.

/** @type {Record<string, string>} */
const TAG_ROLES = {
  article: "article",
  aside: "complementary",
  blockquote: "blockquote",
  button: "button",
  caption: "caption",
  code: "code",
  datalist: "listbox",
  dd: "definition",
  del: "deletion",
  details: "group",
  dfn: "term",
  dialog: "dialog",
  dt: "term",
  em: "emphasis",
  fieldset: "group",
  figure: "figure",
  form: "form",
  frame: "iframe",
  h1: "heading",
  h2: "heading",
  h3: "heading",
  h4: "heading",
  h5: "heading",
  h6: "heading",
  hr: "separator",
  iframe: "iframe",
  ins: "insertion",
  li: "listitem",
  main: "main",
  mark: "mark",
  math: "math",
  menu: "list",
  meter: "meter",
  nav: "navigation",
  ol: "list",
  optgroup: "group",
  option: "option",
  output: "status",
  p: "paragraph",
  progress: "progressbar",
  search: "search",
  strong: "strong",
  sub: "subscript",
  summary: "button",
  sup: "superscript",
  table: "table",
  tbody: "rowgroup",
  td: "cell",
  textarea: "textbox",
  tfoot: "rowgroup",
  thead: "rowgroup",
  time: "time",
  tr: "row",
  ul: "list",
};

/** @type {Record<string, string>} */
const INPUT_ROLES = {
  button: "button",
  checkbox: "checkbox",
  file: "button",
  hidden: "",
  image: "button",
  number: "spinbutton",
  radio: "radio",
  range: "slider",
  reset: "button",
  search: "searchbox",
  submit: "button",
};

const FIELD_ROLES = ["textbox", "searchbox", "combobox", "listbox", "spinbutton", "slider"];
const CHECKABLE_ROLES = ["checkbox", "radio", "switch", "menuitemcheckbox", "menuitemradio"];
const ACTION_ROLES = ["link", "button", "tab", "menuitem", "option", "treeitem", ...CHECKABLE_ROLES];
const CELL_ROLES = ["cell", "gridcell", "columnheader", "rowheader"];
const NAMED_BY_CONTENT = [...ACTION_ROLES, ...CELL_ROLES, "heading", "row", "tooltip"];

/** @type {(element: Element) => string} */
const roleOf = remembered((element) => {
  const [given] = tidy(element.getAttribute("role")).toLowerCase().split(" ");
  if (given === "none" || given === "presentation") {
    if (!is(element, FOCUSABLE)) return "";
  } else if (given) {
    return given === "image" ? "img" : given;
  }
  if (element instanceof HTMLInputElement)
    return INPUT_ROLES[element.type] ?? (element.list ? "combobox" : "textbox");
  if (element instanceof HTMLSelectElement)
    return element.multiple || element.size > 1 ? "listbox" : "combobox";
  if (is(element, "[contenteditable]:read-write")) return "textbox";
  switch (element.localName) {
    case "a":
    case "area":
      return is(element, "[href], [onclick]") ? "link" : "";
    case "img":
      return element.getAttribute("alt") === "" ? "" : "img";
    case "th":
      return headsRow(element) ? "rowheader" : "columnheader";
    case "section":
      return is(element, "[aria-label], [aria-labelledby]") ? "region" : "";
    case "header":
    case "footer":
      if (element.closest("article, aside, main, nav, section")) return "";
      return element.localName === "header" ? "banner" : "contentinfo";
    default:
      return Object.hasOwn(TAG_ROLES, element.localName) ? TAG_ROLES[element.localName] : "";
  }
});

/** @param {Element} header */
function headsRow(header) {
  if (header.hasAttribute("scope")) return is(header, "[scope^=row]");
  return !header.closest("thead") && Boolean(header.parentElement?.querySelector(":scope > td"));
}

/**
 * What the content adds to a name: text, and the labels of images and icons. Fields add nothing, or a
 * label around its field would change as one types.
 * @type {(element: Element) => string}
 */
const spokenTextOf = remembered((element) =>
  childrenOf(element)
    .map((child) => {
      if (child instanceof Text) return child.data;
      if (!(child instanceof Element) || isRemoved(child) || styleOf(child).visibility !== "visible")
        return "";
      if (is(child, "input, select, textarea, br")) return " ";
      const label = tidy(child.getAttribute("aria-label") ?? child.getAttribute("alt"));
      const text = label ? ` ${label} ` : spokenTextOf(child);
      if (!tidy(text) && child.hasAttribute("title")) return ` ${child.getAttribute("title")} `;
      return styleOf(child).display === "inline" ? text : ` ${text} `;
    })
    .join(""),
);

/** Each text that labels the element, in the order in which they give its name. */
const labelTextsOf = remembered((/** @type {Element} */ element) => {
  const root = /** @type {Document | ShadowRoot} */ (element.getRootNode());
  const ids = tidy(element.getAttribute("aria-labelledby")).split(" ").filter(Boolean);
  const referred = ids.flatMap((id) => root.getElementById(id) ?? []);
  const texts = [
    referred.map((label) => label.getAttribute("aria-label") ?? spokenTextOf(label)).join(" "),
    element.getAttribute("aria-label"),
    ...labelsOf(element).map(spokenTextOf),
  ];
  return texts.map(tidy).filter(Boolean);
});

/**
 * The other texts that a person would take for a field's label: its label without the links and buttons in
 * it, and a label that stands just before it and is tied to nothing in sight.
 */
const captionsOf = remembered((/** @type {Element} */ field) => {
  if (![...FIELD_ROLES, ...CHECKABLE_ROLES].includes(roleOf(field))) return [];
  const ownText = (/** @type {Element} */ label) =>
    childrenOf(label)
      .map((child) => {
        if (child instanceof Text) return child.data;
        return child instanceof Element && !is(child, `a, ${FOCUSABLE}`) ? rawTextOf(child) : " ";
      })
      .join("");
  const isLoose = (/** @type {Element | null} */ label) =>
    label instanceof HTMLLabelElement && !(label.control && isShown(label.control));
  const wrappers = [field, ...ancestorsOf(field).slice(0, 2)];
  const loose = wrappers.map((wrapper) => wrapper.previousElementSibling).find(isLoose);
  const labels = labelsOf(field).length === 0 && loose ? [loose] : labelsOf(field);
  return labels.map(ownText).map(tidy).filter(Boolean);
});

const nameOf = remembered((/** @type {Element} */ element) => {
  const caption = is(element, "fieldset, table, figure")
    ? element.querySelector(":scope > :is(legend, caption, figcaption)")
    : null;
  const names = [
    labelTextsOf(element)[0],
    isButtonInput(element) ? (element.getAttribute("value") ?? defaultCaptionOf(element)) : "",
    element.getAttribute("alt"),
    caption ? spokenTextOf(caption) : "",
    NAMED_BY_CONTENT.includes(roleOf(element)) ? spokenTextOf(element) : "",
    element.getAttribute("title"),
    element.getAttribute("placeholder"),
    roleOf(element) === "iframe" ? element.getAttribute("name") : "",
  ];
  return names.map(tidy).find(Boolean) ?? "";
});

/** @param {Element} button */
function defaultCaptionOf(button) {
  if (is(button, "[type=submit]")) return "Submit";
  return is(button, "[type=reset]") ? "Reset" : "";
}

/**
 * What a field holds, as it is shown; `null` for any other element.
 * @param {Element} element
 * @returns {string | null}
 */
function fieldValueOf(element) {
  if (element instanceof HTMLSelectElement) {
    return [...element.selectedOptions].map((option) => tidy(option.label)).join(", ");
  }
  if (element instanceof HTMLInputElement && element.files) {
    return [...element.files].map((file) => file.name).join(", ");
  }
  if (!FIELD_ROLES.includes(roleOf(element))) return null;
  if (element instanceof HTMLInputElement || element instanceof HTMLTextAreaElement)
    return element.value.toWellFormed();
  return element.getAttribute("aria-valuenow") ?? textOf(element);
}

/** @param {Element} element */
function isSecret(element) {
  return is(element, "input:is([type=password], [autocomplete$=password])");
}

/**
 * A state that the element cannot have is `null`, so that `checked: false` never passes on a link.
 * @param {Element} element
 * @returns {Record<string, boolean | null>}
 */
function statesOf(element) {
  const aria = (/** @type {string} */ state) =>
    element.hasAttribute(`aria-${state}`) ? element.getAttribute(`aria-${state}`) === "true" : null;
  const disabled = is(element, ":disabled, [disabled]") || element.closest("[aria-disabled=true]") !== null;
  const role = roleOf(element);
  let checked = CHECKABLE_ROLES.includes(role) ? Boolean(aria("checked")) : null;
  if (is(element, "input:is([type=checkbox], [type=radio])")) checked = is(element, ":checked");
  let selected = aria("selected") ?? (["tab", "option", "treeitem"].includes(role) ? false : null);
  if (element instanceof HTMLOptionElement) selected = element.selected;
  const details = element.localName === "summary" ? element.parentElement : element;
  return {
    checked,
    disabled,
    enabled: !disabled,
    focused: /** @type {Document | ShadowRoot} */ (element.getRootNode()).activeElement === element,
    expanded: details instanceof HTMLDetailsElement ? details.open : aria("expanded"),
    selected,
    pressed: aria("pressed"),
  };
}
