// The cluster: its components and its brokers.

import { h, region } from "../dom.js";
import { notice } from "../feedback.js";
import { sentence } from "../format.js";
import { live } from "../live.js";
import { badge, heading, panel, statusCell, table } from "../widgets.js";

/** @import { Component, Topics, View } from "../types.js" */

/** @type {View} */
export function cluster(root, place) {
  const page = region((/** @type {Topics["cluster"]} */ { cluster, brokers = [], version }) => {
    const { context, kubernetesVersion, nodes = [], components = [] } = cluster;
    const facts = [context, kubernetesVersion && `Kubernetes ${kubernetesVersion}`, nodes.length && `${nodes.length} node${nodes.length > 1 ? "s" : ""}`];
    return [
      heading("Cluster", facts.filter(Boolean).join(" · "), cluster.ready ? badge("Ready") : badge("Failed", "Not ready")),
      cluster.message && notice("Failed", sentence(cluster.message)),
      components.length > 0 && panel(["Components"], table(["Name", "Health", "Version"],
        components.map((component) => [h("strong", {}, component.name), health(component), component.version]))),
      panel(["Brokers"], brokers.length === 0
        ? h("p", { class: "muted" }, "None is registered.")
        : table(["Name", "Status", "Address"], brokers.map((broker) => [h("strong", {}, broker.name), statusCell(broker.status), h("code", {}, broker.url)]))),
      h("p", { class: "muted" }, `This console is tsbup ${version}.`),
    ];
  });
  live(root, place, ["cluster"], [page.element], page.show);
}

/** @param {Component} component */
function health({ enabled, ready, message }) {
  if (!enabled) {
    return badge("Unknown", "Disabled");
  }
  return ready ? badge("Ready") : statusCell({ state: "Failed", message }, "Not ready");
}
