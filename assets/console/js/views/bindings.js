// An instance's bindings. A credential leaves the server only when it is asked for.

import { call, Refusal } from "../api.js";
import { h, region } from "../dom.js";
import { action, confirmed, copyButton, notice } from "../feedback.js";
import { sentence } from "../format.js";
import { icon } from "../icons.js";
import { badge, panel } from "../widgets.js";
import { field, valuesOf } from "./field.js";
import { requestForm } from "./request.js";

/** @import { Binding, Parameter, Picture, Place } from "../types.js" */

/**
 * @param {Place} place
 * @param {string} instance
 */
export function bindingPanels(place, instance) {
  const { namespace } = place;
  /** @type {Map<string, {version?: string, values: Record<string, string>}>} */
  const revealed = new Map();
  /** @type {Map<string, string>} */
  const entries = new Map();
  /** @type {Binding[]} */
  let bindings = [];
  /** @type {{bindable: boolean, refusal?: string, parameters: Parameter[]}} */
  let terms;
  let adding = false;
  const panels = region(() => bindings.map(bindingPanel));
  const offer = region(invitation);
  const element = h("div", { id: "bindings", class: "stack", tabindex: "-1" }, panels.element, offer.element);

  function redraw() {
    const focused = element.contains(document.activeElement);
    panels.show([bindings, [...revealed]]);
    offer.show([terms, adding, bindings.map((binding) => binding.name)]);
    if (focused && !element.contains(document.activeElement)) {
      element.focus({ preventScroll: true });
    }
  }

  /**
   * @param {string} binding
   * @returns {Promise<Record<string, string>>}
   */
  function fetchCredentials(binding) {
    return call("GET", namespace, ["bindings", binding, "credentials"]);
  }

  /** @param {boolean} open */
  function add(open) {
    adding = open;
    entries.clear();
    redraw();
    document.getElementById(open ? "binding" : "add-binding")?.focus();
  }

  function invitation() {
    const first = bindings.length === 0;
    if (!terms.bindable || terms.refusal) {
      return [first && panel(["Credentials"], h("p", { class: "muted" }, sentence(terms.refusal || "this service has none to hand out.")))];
    }
    if (!first && !adding) {
      return [h("div", { class: "row" }, h("button", { id: "add-binding", class: "small", click: () => add(true) }, icon("key"), "Add a binding"))];
    }
    return [panel([first ? "Credentials" : "Another binding"], h("p", { class: "muted" }, "Bind the instance to get its credentials in a Secret."), bindForm(first))];
  }

  /** @param {boolean} first */
  function bindForm(first) {
    let free = instance;
    for (let n = 2; bindings.some((binding) => binding.name === free); n++) {
      free = `${instance}-${n}`;
    }
    const binding = field("binding", { name: "Binding name", type: "name", default: free, description: "What the binding and its Secret will be called." }, entries);
    const parameters = terms.parameters.map((parameter) => field(`bind-parameter-${parameter.name}`, parameter, entries));
    return requestForm({ binding, parameters }, async () => {
      await call("POST", namespace, ["instances", instance, "bindings"], { name: binding.control.value.trim() || free, parameters: valuesOf(parameters) });
      add(false);
    }, h("button", { id: "bind", class: "primary" }, icon("key"), "Bind"), !first && h("button", { type: "button", click: () => add(false) }, "Cancel"));
  }

  /** @param {Binding} binding */
  function bindingPanel({ name, secret, secretVersion, status, credentials }) {
    const shown = revealed.get(name)?.values;
    // A user who may not look at Secrets still knows that a ready binding has one.
    const hasSecret = Boolean(secretVersion) || status.ready;
    const reveal = action({ id: `reveal-${name}`, class: "small" }, async () => {
      if (!revealed.delete(name)) {
        revealed.set(name, { version: secretVersion, values: await fetchCredentials(name) });
        followSecrets();
      }
      redraw();
    }, icon("eye"), shown ? "Hide" : "Reveal");
    const unbind = action({ id: `unbind-${name}`, class: "small danger" }, async () => {
      const consequence = hasSecret ? `This deletes the Secret ${secret}. Whatever uses it loses its credentials.` : "This deletes the binding, which has made no Secret.";
      if (await confirmed(place, "Unbind", name, consequence)) {
        element.focus({ preventScroll: true });
        await call("DELETE", namespace, ["bindings", name]);
      }
    }, "Unbind");

    /** @param {string} key */
    async function credential(key) {
      const values = await fetchCredentials(name);
      if (!Object.hasOwn(values, key)) {
        throw new Refusal({ message: `the Secret ${secret} no longer has the key ${key}` });
      }
      return values[key];
    }

    return panel([hasSecret ? `Secret ${secret}` : `Binding ${name}`, !status.ready && badge(status.state), credentials && reveal, status.state !== "Deleting" && unbind],
      !status.ready && status.message && notice(status.state, sentence(status.message)),
      credentials && h("table", { class: "credentials" }, h("tbody", {}, ...Object.keys(credentials).map((key) => h("tr", { "data-key": key },
        h("th", { scope: "row" }, key),
        h("td", {}, shown ? h("code", {}, shown[key]) : h("span", { class: "masked", role: "img", "aria-label": "hidden" }, "••••••••••")),
        h("td", {}, copyButton(`${key} of ${secret}`, () => credential(key))))))));
  }

  /** Reads again the revealed Secrets that have changed, and hides those that cannot be read. */
  function followSecrets() {
    for (const [name, { version, values }] of revealed) {
      const binding = bindings.find((binding) => binding.name === name);
      if (!binding?.credentials) {
        revealed.delete(name);
      } else if (binding.secretVersion !== version) {
        const entry = { version: binding.secretVersion, values };
        revealed.set(name, entry);
        fetchCredentials(name)
          .then((fresh) => (entry.values = fresh), () => revealed.get(name) === entry && revealed.delete(name))
          .then(redraw);
      }
    }
  }

  return {
    element,
    /** @param {Picture} picture */
    show(picture) {
      bindings = (picture.bindings ?? []).map((binding) => ({ ...binding, events: [] }));
      terms = { bindable: picture.instance.bindable, refusal: picture.cannotBind, parameters: picture.plan?.bindParameters ?? [] };
      followSecrets();
      redraw();
    },
  };
}
