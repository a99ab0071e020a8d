// Telling the user what happened, and asking before harm is done.

import { address } from "./address.js";
import { explain, watch } from "./api.js";
import { byId, fill, h } from "./dom.js";
import { sentence } from "./format.js";
import { icon, stateIcon } from "./icons.js";

/**
 * @import { Child } from "./dom.js"
 * @import { Place, Problem, State } from "./types.js"
 */

const toastTime = 2500;

/**
 * @param {State} state
 * @param {...Child} content
 */
export function notice(state, ...content) {
  return h("div", { class: "notice", "data-state": state }, stateIcon(state), h("div", {}, ...content));
}

/** @param {Problem} problem */
export function problemNotice({ message, hints = [] }) {
  return notice("Failed", h("strong", {}, sentence(message)), ...hints.map((hint) => h("p", { class: "muted" }, sentence(hint))));
}

/** @param {string} message */
export function toast(message) {
  const element = byId("toasts").appendChild(notice("Ready", message));
  setTimeout(() => element.remove(), toastTime);
}

/**
 * Shows a problem until it is dismissed, or the outage that caused it is over.
 * @param {Problem} problem
 */
function complain(problem) {
  const element = byId("toasts").appendChild(problemNotice(problem));
  element.append(h("button", { class: "quiet", "aria-label": "Dismiss", click: () => element.remove() }, icon("close")));
  if (problem.outage) {
    const shown = new AbortController();
    const over = () => {
      shown.abort();
      element.remove();
    };
    watch({ namespace: address().namespace, signal: shown.signal }, ["instances"], over, (now) => now.outage || over());
  }
}

/**
 * Shows in a banner why the page is not up to date.
 * @param {Problem} problem
 */
export function showOutage(problem) {
  const banner = problemNotice({ ...problem, hints: [...(problem.hints ?? []), "this page reconnects by itself"] });
  if (banner.textContent !== byId("outage").textContent) {
    fill(byId("outage"), banner);
  }
}

export function endOutage() {
  fill(byId("outage"));
}

/**
 * Returns a button that is busy while its work runs, and reports a failure.
 * @param {Record<string, string>} attributes
 * @param {() => Promise<unknown>} work
 * @param {...Child} label
 */
export function action(attributes, work, ...label) {
  const button = h("button", { type: "button", ...attributes }, ...label);
  button.addEventListener("click", () => whileBusy(button, work));
  return button;
}

/**
 * Runs work unless button is busy with it already. A disabled button would lose the focus.
 * @param {HTMLElement} button
 * @param {() => Promise<unknown>} work
 */
export async function whileBusy(button, work) {
  if (button.ariaDisabled === "true") {
    return;
  }
  button.ariaDisabled = "true";
  try {
    await work();
  } catch (error) {
    complain(explain(error));
  } finally {
    button.ariaDisabled = "false";
  }
}

/**
 * @param {string} what
 * @param {() => string | Promise<string>} text
 */
export function copyButton(what, text) {
  return action({ id: `copy-${what}`, class: "quiet", "aria-label": `Copy ${what}`, title: "Copy" }, async () => {
    await navigator.clipboard.writeText(await text()).then(
      () => toast(`Copied ${what}`),
      () => complain({ message: "the browser does not allow copying" }));
  }, icon("copy"));
}

/**
 * Asks whether to do something that cannot be undone. Leaving the place answers no.
 * @param {Place} place
 * @param {string} verb
 * @param {string} name
 * @param {string} consequence
 * @returns {Promise<boolean>}
 */
export function confirmed({ namespace, signal }, verb, name, consequence) {
  /** @type {HTMLDialogElement} */
  const dialog = h("dialog", { "aria-labelledby": "question" },
    h("div", { class: "stack" },
      h("h2", { id: "question" }, `${verb} ${name} in namespace ${namespace}?`),
      h("p", { class: "muted" }, consequence),
      h("div", { class: "row" },
        h("button", { autofocus: true, click: () => dialog.close() }, "Cancel"),
        h("button", { id: "confirm", class: "primary danger", click: () => dialog.close(verb) }, verb))));
  document.body.appendChild(dialog).showModal();
  signal.addEventListener("abort", () => dialog.close());
  return new Promise((resolve) => dialog.addEventListener("close", () => {
    dialog.remove();
    resolve(dialog.returnValue === verb);
  }));
}
