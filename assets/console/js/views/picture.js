// The picture of an instance: broker, class, instance, objects, bindings, Secrets.

import { h } from "../dom.js";
import { stateIcon } from "../icons.js";

/** @import { Picture, State } from "../types.js" */

/** @param {Picture} picture */
export function drawPicture({ broker, class: service, instance, parts = [], bindings = [] }) {
  const { state } = instance.status;
  const unbound = instance.bindable ? "None yet" : "None";
  return [h("ol", { class: "panel picture", "aria-label": "From broker to Secret" },
    stage("Broker", broker ? [node(broker.name, broker.status.state)] : [], "Not known"),
    stage("Class", service ? [node(service.name, service.removed ? "Failed" : "Ready", service.removed ? "Removed" : "Offered")] : [], "Not found"),
    stage("Instance", [node(instance.name, state)], ""),
    stage("Objects", parts.map(({ kind, name, status }) => node(name, status.state, [kind, status.message].filter(Boolean).join(" · "))),
      state === "Ready" ? "Kept by the broker" : "None"),
    stage("Binding", bindings.map(({ name, status }) => node(name, status.state)), unbound),
    stage("Secret", bindings.map(({ secret, status, credentials }) => (credentials
      ? node(secret, "Ready", `${Object.keys(credentials).length} keys`)
      : node(secret, "Unknown", status.ready ? "Not readable" : "Not there"))), unbound))];
}

/**
 * @param {string} title
 * @param {HTMLElement[]} nodes
 * @param {string} ifNone
 */
function stage(title, nodes, ifNone) {
  return h("li", { class: "stage" }, h("h3", {}, title), h("ul", {}, ...nodes, nodes.length === 0 && h("li", { class: "node absent" }, ifNone)));
}

/**
 * @param {string} name
 * @param {State} state
 * @param {string} [detail]
 */
function node(name, state, detail = state) {
  return h("li", { class: "node", "data-state": state, title: state }, h("strong", {}, name), h("span", {}, stateIcon(state), detail));
}
