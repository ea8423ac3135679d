// Runs before a page's own scripts, in their world, and notes the work that leads from an action to its
// requests: a debounce timer, a body being read, a navigation about to start. The engine asks by an event.
// It keeps to plain loops, since old libraries replace the methods of arrays.
(() => {
  /** Longer timers hide toasts and poll; nothing that a step did is waiting on them. In milliseconds. */
  const LONGEST_WAIT = 500;
  /** A timer this short only puts work off to the next turn. */
  const DEFERRAL = 20;
  /** A longer chain of timers is a loop. */
  const LONGEST_CHAIN = 2;
  const INPUT = /^(click|dblclick|contextmenu|(mouse|pointer)(down|up)|key|input|change|submit|drop|dragend)/;

  /** @type {Map<unknown, { until: number, urgent: boolean }>} */
  const work = new Map();
  const now = performance.now.bind(performance);
  let running = { depth: 0, fromInput: false };

  const setTimer = window.setTimeout;
  /** @type {(handler: TimerHandler, delay?: number, ...rest: unknown[]) => number} */
  window.setTimeout = (handler, delay, ...rest) => {
    const wait = Number(delay) || 0;
    if (typeof handler !== "function") return setTimer(handler, delay, ...rest);
    const cause = window.event;
    const fromInput = running.fromInput || Boolean(cause && INPUT.test(cause.type));
    const own = { depth: running.depth + 1, fromInput };
    const id = setTimer(() => {
      work.delete(id);
      const outer = running;
      running = own;
      try {
        handler.apply(window, rest);
      } finally {
        running = outer;
      }
    }, delay);
    if (wait <= LONGEST_WAIT && own.depth <= LONGEST_CHAIN) {
      work.set(id, { until: Infinity, urgent: fromInput || wait <= DEFERRAL });
    }
    return id;
  };

  for (const name of /** @type {const} */ (["clearTimeout", "clearInterval"])) {
    const clear = window[name];
    window[name] = (id) => {
      work.delete(Number(id));
      clear(id);
    };
  }

  for (const name of /** @type {const} */ (["json", "text"])) {
    const read = Response.prototype[name];
    Response.prototype[name] = function () {
      work.set(this, { until: now() + LONGEST_WAIT, urgent: true });
      return read.call(this).finally(() => work.delete(this));
    };
  }

  // A navigation that turns out to be a download leaves the page in place, hence the limit.
  const leave = () => work.set("leaving", { until: now() + LONGEST_WAIT, urgent: true });
  window.navigation?.addEventListener("navigate", (event) => event.destination.sameDocument || leave());
  window.navigation?.addEventListener("navigatesuccess", () => work.delete("leaving"));

  for (const type of ["yardstick-reacting", "yardstick-stirring"]) {
    addEventListener(type, (question) => {
      work.forEach(({ until, urgent }, key) => {
        if (until < now()) work.delete(key);
        else if (urgent || type === "yardstick-stirring") question.preventDefault();
      });
    });
  }
})();
