// Code that runs in the browser. Each function is sent there as text, so it uses nothing from outside itself.

/** What an element shows, with a line for each block. `withLabels` adds options, and the labels of icons. */
export function shownText(root: Element, withLabels = false): string {
  const focusable = "a[href], button, input, select, textarea";
  const read = (node: Node): string => {
    if (node instanceof Text) {
      const isVisible = !node.parentElement || getComputedStyle(node.parentElement).visibility === "visible";
      return isVisible ? node.data.replace(/\s+/g, " ") : "";
    }
    if (!(node instanceof Element)) return "";
    const { display } = getComputedStyle(node);
    const is = (selector: string) => Element.prototype.matches.call(node, selector);
    const isDecoration = is("[aria-hidden=true]") && !is(focusable) && !node.querySelector(focusable);
    if (display === "none" || isDecoration || is("script, style, noscript, textarea, iframe, title, desc"))
      return "";
    if (is("select") && !withLabels) return "\n";
    if (is("input:is([type=submit], [type=button], [type=reset])"))
      return `\n${node.getAttribute("value") ?? ""}\n`;
    const isClosed = node instanceof HTMLDetailsElement && !node.open;
    const slotted = node instanceof HTMLSlotElement ? node.assignedNodes() : [];
    const children = slotted.length > 0 ? slotted : [...(node.shadowRoot ?? node).childNodes];
    let text = children
      .map((child) => (isClosed && child.nodeName !== "SUMMARY" ? "" : read(child)))
      .join("");
    if (withLabels) {
      if (is("img, input, area")) return `\n${node.getAttribute("alt") ?? ""}\n`;
      if (is("optgroup")) text = `${node.getAttribute("label") ?? ""}\n${text}`;
      const isIcon = is(":is(a, button, i, span, svg, [role=img])[aria-label]");
      if (isIcon && !shownText(node).trim()) text = `\n${node.getAttribute("aria-label")}\n${text}`;
    }
    if (is("br") || !/^(inline|contents)/.test(display)) return `\n${text}\n`;
    return is("a") || display.startsWith("inline-") ? ` ${text} ` : text;
  };
  return read(root).replace(/[\p{Co}\u00ad\u200b\u2060\ufeff]/gu, "");
}

/** A selector engine for what Playwright's locators cannot ask. A selector is `[question, pattern]` in JSON. */
export function engine(textOf: typeof shownText) {
  const isPositioned = (element: Element) => /fixed|absolute/.test(getComputedStyle(element).position);
  const around = (element?: Element | null): Element[] =>
    element ? [element, ...around(element.parentElement)] : [];

  /** A modal's backdrop is known by its geometry, since old modals have no role. */
  const backdrop = () => {
    const [width, height] = [document.documentElement.clientWidth, innerHeight];
    const points = [2, width / 2, width - 2].flatMap((x) => [2, 40, height - 2].map((y) => [x, y]));
    const spansTheView = (element: Element) => {
      const box = element.getBoundingClientRect();
      return box.width >= innerWidth * 0.9 && box.height >= innerHeight * 0.9;
    };
    const coversSomething = (layer: Element) =>
      [...document.querySelectorAll("a, button, input, select, textarea, h1, h2, p, td")].some((element) => {
        if (layer.contains(element) || element.contains(layer)) return false;
        const box = element.getBoundingClientRect();
        const stack = document.elementsFromPoint(box.x + box.width / 2, box.y + box.height / 2);
        return stack.includes(layer) && stack.indexOf(layer) < stack.indexOf(element);
      });
    const topmost = [...new Set(points.flatMap(([x, y]) => around(document.elementFromPoint(x, y))))];
    return topmost.find((layer) => isPositioned(layer) && spansTheView(layer) && coversSomething(layer));
  };

  const front = (): Element[] => {
    const veil = [...document.querySelectorAll("dialog:modal")].at(-1) ?? backdrop();
    if (!veil) return [document.documentElement];
    const liesAbove = (element: Element) => {
      const box = element.getBoundingClientRect();
      const [top] = document.elementsFromPoint(
        box.x + box.width / 2,
        Math.min(box.y + box.height / 2, innerHeight - 1),
      );
      return !veil.contains(element) && !element.contains(veil) && element.contains(top ?? null);
    };
    return [veil, ...[...document.querySelectorAll("body *")].filter(isPositioned).filter(liesAbove)];
  };

  const hasText = (element: Element, pattern: RegExp) =>
    pattern.test(textOf(element)) ||
    [...element.childNodes].some((node) => node instanceof Text && pattern.test(node.data));

  /** A field's label without the links in it, or a label just before it that is tied to nothing in sight. */
  const captionsOf = (field: Element) => {
    const tied = [...((field as HTMLInputElement).labels ?? [])];
    const before = around(field)
      .slice(0, 3)
      .map((wrapper) => wrapper.previousElementSibling);
    const loose = before.filter((it) => it instanceof HTMLLabelElement && !it.control?.checkVisibility());
    return (tied.length > 0 ? tied : loose.slice(0, 1)).map((label) =>
      [...(label?.childNodes ?? [])]
        .map((node) => {
          if (node instanceof Element)
            return node.matches("a, button, input, select, textarea") ? " " : textOf(node);
          return node instanceof Text ? node.data : "";
        })
        .join(""),
    );
  };

  const headersOf = (element: Element) => {
    const cell = element.closest("td, th");
    const rows = [...(cell?.closest("table")?.rows ?? [])];
    const byColumn = rows.map((row) => [...row.cells].flatMap((it) => Array<Element>(it.colSpan).fill(it)));
    const row = byColumn.findIndex((cells) => cell && cells.includes(cell));
    if (!cell || row < 0) return [];
    const above = byColumn.slice(0, row).flatMap((cells) => cells[byColumn[row].indexOf(cell)] ?? []);
    const headers = above.filter((header) => header.localName === "th");
    return headers.length > 0 ? headers : above.slice(0, 1);
  };

  const queryAll = (scope: Element | Document, selector: string): Element[] => {
    const [question, source] = JSON.parse(selector) as string[];
    const pattern = new RegExp(source, "u");
    const root = scope instanceof Document ? scope.documentElement : scope;
    if (!root) return [];
    const withInner = (element: Element) => [element, ...element.querySelectorAll(":not(head *)")];
    switch (question) {
      case "front":
        return front();
      case "says":
        return pattern.test(textOf(root)) ? [root] : [];
      case "column":
        return headersOf(root)
          .flatMap(withInner)
          .some((part) => hasText(part, pattern))
          ? [root]
          : [];
      case "caption": {
        const fields = root.querySelectorAll("input, select, textarea, [role=textbox], [role=combobox]");
        return [...fields].filter((field) => captionsOf(field).some((caption) => pattern.test(caption)));
      }
      default: {
        const matches = withInner(root).filter((it) => it.checkVisibility() && hasText(it, pattern));
        return matches.filter((outer) => !matches.some((inner) => inner !== outer && outer.contains(inner)));
      }
    }
  };
  return { queryAll, query: (scope: Element | Document, selector: string) => queryAll(scope, selector)[0] };
}

/** Counts the work that leads from an action to its requests: short timers, and a navigation about to start. */
export function countPendingWork(): void {
  const LONGEST_WAIT = 500;
  const setTimer = window.setTimeout.bind(window);
  let busyUntil = 0;
  const extend = (wait: number) => (busyUntil = Math.max(busyUntil, performance.now() + wait));
  const timed = (handler: TimerHandler, delay = 0, ...rest: unknown[]) => {
    const isFromInput = /^(click|dblclick|mouse(down|up)|key|input|change|submit|drop)/.test(
      window.event?.type ?? "",
    );
    if (isFromInput && delay <= LONGEST_WAIT) extend(Number(delay) + 20);
    return setTimer(handler, delay, ...rest);
  };
  Object.assign(window, { setTimeout: timed, hasPendingWork: () => performance.now() < busyUntil });
  addEventListener("beforeunload", () => extend(LONGEST_WAIT));
  addEventListener("submit", () => extend(50), true);
}

/** Whether the page has loaded, and is at rest. It answers after two turns, in which replies are handled. */
export async function isAtRest(): Promise<boolean> {
  for (let turn = 0; turn < 2; turn += 1) await new Promise((resolve) => setTimeout(resolve));
  const { hasPendingWork } = window as { hasPendingWork?: () => boolean };
  return document.readyState === "complete" && !hasPendingWork?.();
}
