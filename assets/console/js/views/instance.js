// One instance: its state, its picture, its bindings and its events.

import { route } from "../address.js";
import { call } from "../api.js";
import { fill, h, region } from "../dom.js";
import { action, confirmed, endOutage, notice, toast } from "../feedback.js";
import { moment, sentence } from "../format.js";
import { icon } from "../icons.js";
import { live } from "../live.js";
import { badge, empty, logo, outsideLink, panel, table } from "../widgets.js";
import { bindingPanels } from "./bindings.js";
import { dataPanel } from "./data.js";
import { parameterPanel } from "./parameters.js";
import { drawPicture } from "./picture.js";

/** @import { ClusterEvent, Picture, Place, Port, Site, View } from "../types.js" */

/** @type {View} */
export function instance(root, place, name) {
  const list = route(place.namespace, "instances");
  const header = region((/** @type {Picture} */ data) => drawHeader(place, data));
  const picture = region(drawPicture);
  const bindings = bindingPanels(place, name);
  const ports = region(drawPorts);
  const parameters = parameterPanel(place, name);
  const stored = dataPanel(place, name);
  const events = region(drawEvents);
  const page = h("div", { class: "stack" }, header.element, picture.element,
    h("div", { class: "columns" }, h("div", { class: "stack" }, ports.element, bindings.element, stored.element, parameters.element), events.element));
  const missing = empty("search", `There is no instance called ${name} in namespace ${place.namespace}`);
  const back = h("a", { class: "back", href: list }, "← Instances");
  let seen = false;

  // These cannot be asked for: in a URL they are steps of the path.
  if (name === "." || name === "..") {
    endOutage();
    fill(root, back, missing);
    return;
  }
  live(root, place, ["instance", name], [back, page, missing], (data) => {
    if (!data && seen) {
      toast(`${name} is deprovisioned`);
      location.replace(list);
      return;
    }
    seen = data !== null;
    page.hidden = !seen;
    missing.hidden = seen;
    if (data) {
      header.show({ instance: { ...data.instance, events: [] }, class: data.class, sites: data.sites, abandon: data.abandon });
      picture.show(data);
      bindings.show(data);
      ports.show(data.ports ?? []);
      stored.show(data);
      parameters.show(data);
      events.show([data.instance, ...(data.bindings ?? [])].flatMap((owner) => owner.events ?? []));
    }
  });
}

/**
 * @param {Place} place
 * @param {Picture} picture
 */
function drawHeader(place, { instance, class: service, sites = [], abandon }) {
  const { namespace } = place;
  const { name, status, parametersFrom = [] } = instance;
  const deprovision = action({ id: "deprovision", class: "danger" }, async () => {
    if (await confirmed(place, "Deprovision", name, "This deletes the instance, its bindings and all its data. It cannot be undone.")) {
      await call("DELETE", namespace, ["instances", name]);
    }
  }, "Deprovision");
  const retry = action({ id: "retry", class: "primary" }, async () => {
    const secrets = parametersFrom.map((secret) => secret.name).join(", ");
    if (!secrets || await confirmed(place, "Retry", name, `This approves the parameters that these Secrets now hold: ${secrets}.`)) {
      await call("PATCH", namespace, ["instances", name], {});
    }
  }, "Retry");
  return [
    h("div", { class: "heading" },
      logo(service ?? { name: instance.class }),
      h("div", { class: "titles" },
        h("div", { id: "state", class: "row" }, h("h1", {}, name), badge(status.state)),
        h("p", { class: "muted" }, `Namespace ${namespace} · ${service?.displayName || instance.class} · plan ${instance.plan || "not chosen yet"}`)),
      h("div", { class: "row" },
        ...(status.ready || status.state === "Starting" ? sites : []).map((site) => openButton(namespace, site, sites.length > 1)),
        instance.dashboardURL && outsideLink("Dashboard", instance.dashboardURL),
        status.state === "Failed" && retry,
        status.state !== "Deleting" && deprovision)),
    !status.ready && notice(status.state, sentence(status.message || "waiting for the catalog's controller"),
      abandon && h("p", { class: "muted" }, "If its broker is gone for good, let it go with: ", h("code", {}, abandon))),
  ];
}

/**
 * @param {string} namespace
 * @param {Site} site
 * @param {boolean} oneOfSeveral
 */
function openButton(namespace, { service, port }, oneOfSeveral) {
  return action({ id: `open-${service}-${port}`, class: "primary" }, async () => {
    const { url } = await call("POST", namespace, ["forwards"], { service, port });
    open(url, "_blank", "noopener,noreferrer");
  }, icon("open"), oneOfSeveral ? `Open ${service}:${port}` : "Open");
}

/** @param {Port[]} ports */
function drawPorts(ports) {
  const rows = ports.map(({ address, hostPort, protocol, service, port, message }) => [
    h("code", {}, `${address.includes(":") ? `[${address}]` : address}:${hostPort}`),
    `${service}:${port}/${protocol}`,
    message ? `Closed: ${message}` : "Open",
  ]);
  return [rows.length > 0 && panel(["Ports on this machine"], table(["Address", "Service", "Status"], rows))];
}

/** @param {ClusterEvent[]} events */
function drawEvents(events) {
  const newestFirst = events.toSorted((a, b) => Date.parse(a.time) - Date.parse(b.time)).reverse();
  return [panel(["Events"], events.length === 0
    ? h("p", { class: "muted" }, "Nothing has happened lately.")
    : h("ol", { class: "events" }, ...newestFirst.map((event) => h("li", { class: event.warning && "warning" },
      h("time", { class: "muted", datetime: event.time }, moment(event.time)),
      h("div", {}, h("strong", {}, event.reason), h("p", { class: "muted" }, event.message))))))];
}
