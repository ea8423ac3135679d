// A region's content, in a form that its wrapper markup does not touch.

/**
 * Whether a person can work it. The options of a `select` are listed with it.
 * @param {Element} element
 */
function isControl(element) {
  const role = roleOf(element);
  return (
    (ACTION_ROLES.includes(role) || FIELD_ROLES.includes(role)) && !(element instanceof HTMLOptionElement)
  );
}

/**
 * Where a link leads, unless it only runs a script.
 * @param {Element} element
 */
function destinationOf(element) {
  if (!(element instanceof HTMLAnchorElement)) return undefined;
  return /^(#?$|javascript:)/i.test(tidy(element.getAttribute("href"))) ? undefined : element.href;
}

/**
 * Keys with nothing to say are left out. So is the focus, which depends on how the page was reached.
 * @param {Element} element
 */
function entryFor(element) {
  const { checked, disabled, selected, pressed } = statesOf(element);
  return {
    role: roleOf(element),
    name: nameOf(element) || undefined,
    url: destinationOf(element),
    value: (!isSecret(element) && fieldValueOf(element)) || undefined,
    options: optionsOf(element),
    checked: checked ?? undefined,
    disabled: disabled || undefined,
    selected: selected || undefined,
    pressed: pressed || undefined,
  };
}

/** @param {Element} element */
function optionsOf(element) {
  return element instanceof HTMLSelectElement
    ? [...element.options].map((option) => tidy(option.label))
    : undefined;
}

/**
 * Whether a snapshot lists it among the controls.
 * @param {Element} element
 */
function isListed(element) {
  if (isControl(element)) return true;
  // An image in a control has given its name to the control.
  if (roleOf(element) === "img") return nameOf(element) !== "" && !ancestorsOf(element).some(isControl);
  return roleOf(element) === "heading" && nameOf(element) !== "";
}

/** @param {Element} region */
function snapshotOf(region) {
  const controls = [region, ...descendantsOf(region)].filter(isListed).filter(isShown).map(entryFor);
  return { text: linesOf(region).join("\n"), controls };
}

/**
 * The accessibility tree as indented lines, with the roles and names that locators see.
 * @param {Element} element
 * @returns {string[]}
 */
function outlineOf(element) {
  if (isRemoved(element)) return [];
  const isLeaf = is(element, "select, textarea, iframe");
  const inside = (isLeaf ? [] : childrenOf(element)).flatMap((child) => {
    if (child instanceof Element) return outlineOf(child);
    const text = child instanceof Text && styleOf(element).visibility === "visible" ? tidy(child.data) : "";
    return text ? [`- text: ${text}`] : [];
  });
  if (!roleOf(element) || !isShown(element)) return inside;
  const { role, name, ...rest } = entryFor(element);
  const details = JSON.stringify(rest).replace(/^{}$/, "");
  const line = ["-", role, name && JSON.stringify(name), details].filter(Boolean).join(" ");
  return [line, ...inside.filter((child) => child !== `- text: ${name}`).map((child) => `  ${child}`)];
}
