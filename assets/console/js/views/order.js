// Ordering a class: what it is, and the form.

import { route } from "../address.js";
import { h, region } from "../dom.js";
import { live } from "../live.js";
import { empty, heading, logo, outsideLink, panel } from "../widgets.js";
import { cannotRun } from "./catalog.js";
import { orderForm } from "./form.js";

/** @import { Class, View } from "../types.js" */

/** @type {View} */
export function order(root, place, name, scope = "") {
  const back = route(place.namespace, "catalog");
  const page = region((/** @type {Class | undefined} */ service) => {
    if (!service) {
      return [empty("search", `There is no service called ${name}`, h("a", { class: "button", href: back }, "Back to the catalog"))];
    }
    const title = heading(service.displayName || service.name, service.description,
      service.documentationURL && outsideLink("Documentation", service.documentationURL));
    title.prepend(logo(service));
    const { form, equivalents } = orderForm(place, service, scope);
    const about = service.longDescription && panel(["About"], h("p", { class: "muted prose" }, service.longDescription));
    return [
      title,
      cannotRun(service),
      h("div", { class: "columns" }, form, h("div", { class: "stack equivalent" }, ...equivalents, about)),
    ];
  });
  live(root, place, ["catalog"], [h("a", { class: "back", href: back }, "← Catalog"), page.element], (classes) => {
    page.show(classes.find((service) => service.name === name && Boolean(service.namespace) === Boolean(scope)));
  });
}
