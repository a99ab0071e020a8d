// An instance's bindings. A credential leaves the server only when it is asked for.

import { call } from "../api.js";
import { h, region } from "../dom.js";
import { action, confirmed, copyButton, notice } from "../feedback.js";
import { sentence } from "../format.js";
import { icon } from "../icons.js";
import { badge, panel } from "../widgets.js";

/** @import { Binding, Picture } from "../types.js" */

/**
 * @param {string} binding
 * @returns {Promise<Record<string, string>>}
 */
function fetchCredentials(binding) {
  return call("GET", ["bindings", binding, "credentials"]);
}

/** @param {string} instance */
export function bindingPanels(instance) {
  /** @type {Map<string, Record<string, string>>} */
  const revealed = new Map();
  /** @type {{bindings: Binding[], bindable: boolean, deleting: boolean}} */
  let state;
  const panels = region(() => (state.bindings.length > 0 ? state.bindings.map(bindingPanel) : [invitation()]));
  const redraw = () => panels.show([state, [...revealed]]);

  function invitation() {
    if (!state.bindable) {
      return panel(["Credentials"], h("p", { class: "muted" }, "This service has none to hand out."));
    }
    const bind = action({ id: "bind", class: "primary" }, () => call("POST", ["instances", instance, "bindings"]), icon("key"), "Bind");
    return panel(["Credentials", !state.deleting && bind], h("p", { class: "muted" }, "Bind the instance to get its credentials in a Secret."));
  }

  /** @param {Binding} binding */
  function bindingPanel({ name, secret, status, credentials }) {
    const shown = revealed.get(name);
    const reveal = action({ id: `reveal-${name}`, class: "small" }, async () => {
      if (!revealed.delete(name)) {
        revealed.set(name, await fetchCredentials(name));
      }
      redraw();
    }, icon("eye"), shown ? "Hide" : "Reveal");
    const unbind = action({ id: `unbind-${name}`, class: "small danger" }, async () => {
      if (await confirmed("Unbind", name, `This deletes the Secret ${secret}. Whatever uses it loses its credentials.`)) {
        await call("DELETE", ["bindings", name]);
      }
    }, "Unbind");

    return panel([`Secret ${secret}`, !status.ready && badge(status.state), credentials && reveal, status.state !== "Deleting" && unbind],
      !status.ready && status.message && notice(status.state, sentence(status.message)),
      credentials && h("table", { class: "credentials" }, h("tbody", {}, ...Object.keys(credentials).map((key) => h("tr", { "data-key": key },
        h("th", { scope: "row" }, key),
        h("td", {}, shown ? h("code", {}, shown[key]) : h("span", { class: "masked", role: "img", "aria-label": "hidden" }, "••••••••••")),
        h("td", {}, copyButton(`${key} of ${secret}`, async () => (await fetchCredentials(name))[key])))))));
  }

  return {
    element: panels.element,
    /** @param {Picture} picture */
    show({ instance: { bindable, status }, bindings = [] }) {
      for (const name of revealed.keys()) {
        if (!bindings.some((binding) => binding.name === name && binding.status.ready)) {
          revealed.delete(name);
        }
      }
      state = { bindings: bindings.map((binding) => ({ ...binding, events: [] })), bindable, deleting: status.state === "Deleting" };
      redraw();
    },
  };
}
