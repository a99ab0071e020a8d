// One instance: its state, its picture, its bindings and its events.

import { call } from "../api.js";
import { h, region } from "../dom.js";
import { action, confirmed, notice, toast } from "../feedback.js";
import { moment, route, sentence, typed } from "../format.js";
import { icon } from "../icons.js";
import { live } from "../live.js";
import { badge, empty, logo, outsideLink, panel, table } from "../widgets.js";
import { bindingPanels } from "./bindings.js";
import { drawPicture } from "./picture.js";

/** @import { ClusterEvent, Picture, Site, View } from "../types.js" */

/** @type {View} */
export function instance(root, signal, name) {
  const header = region(drawHeader);
  const picture = region(drawPicture);
  const bindings = bindingPanels(name);
  const parameters = region(drawParameters);
  const events = region(drawEvents);
  const page = h("div", { class: "stack" }, header.element, picture.element,
    h("div", { class: "columns" }, h("div", { class: "stack" }, bindings.element, parameters.element), events.element));
  const missing = empty("search", `There is no instance called ${name} in this namespace`);
  let seen = false;

  live(root, signal, ["instance", name], [h("a", { class: "back", href: route("instances") }, "← Instances"), page, missing], (data) => {
    if (!data && seen) {
      toast(`${name} is deprovisioned`);
      location.replace(route("instances"));
      return;
    }
    seen = data !== null;
    page.hidden = !seen;
    missing.hidden = seen;
    if (data) {
      header.show({ instance: { ...data.instance, events: [] }, class: data.class, sites: data.sites });
      picture.show(data);
      bindings.show(data);
      parameters.show(data.instance.parameters ?? {});
      events.show([data.instance, ...(data.bindings ?? [])].flatMap((owner) => owner.events ?? []));
    }
  });
}

/** @param {Picture} picture */
function drawHeader({ instance, class: service, sites = [] }) {
  const { name, status } = instance;
  const deprovision = action({ id: "deprovision", class: "danger" }, async () => {
    if (await confirmed("Deprovision", name, "This deletes the instance, its bindings and all its data. It cannot be undone.")) {
      await call("DELETE", ["instances", name]);
    }
  }, "Deprovision");
  return [
    h("div", { class: "heading" },
      logo(service ?? { name: instance.class }),
      h("div", { class: "titles" },
        h("div", { id: "state", class: "row" }, h("h1", {}, name), badge(status.state)),
        h("p", { class: "muted" }, `${service?.displayName || instance.class} · plan ${instance.plan || "not chosen yet"}`)),
      h("div", { class: "row" },
        ...(status.ready ? sites : []).map((site) => openButton(site, sites.length > 1)),
        instance.dashboardURL && outsideLink("Dashboard", instance.dashboardURL),
        status.state !== "Deleting" && deprovision)),
    !status.ready && notice(status.state, sentence(status.message || "waiting for the catalog's controller")),
  ];
}

/**
 * @param {Site} site
 * @param {boolean} oneOfSeveral
 */
function openButton({ service, port }, oneOfSeveral) {
  return action({ id: `open-${service}-${port}`, class: "primary" }, async () => {
    const { url } = await call("POST", ["forwards"], { service, port });
    open(url, "_blank", "noopener,noreferrer");
  }, icon("open"), oneOfSeveral ? `Open ${service}:${port}` : "Open");
}

/** @param {Record<string, unknown>} values */
function drawParameters(values) {
  const rows = Object.entries(values).map(([name, value]) => [h("code", {}, name), h("code", {}, typed(value))]);
  return [rows.length > 0 && panel(["Parameters"], table(["Name", "Value"], rows))];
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
