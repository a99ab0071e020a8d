// The instances of the namespace.

import { route } from "../address.js";
import { h, region } from "../dom.js";
import { moment } from "../format.js";
import { live } from "../live.js";
import { empty, heading, statusCell, table } from "../widgets.js";

/** @import { Topics, View } from "../types.js" */

/** @type {View} */
export function instances(root, place) {
  const { namespace } = place;
  const list = region((/** @type {Topics["instances"]} */ { instances, bindings }) => {
    const title = `Instances in ${namespace}`;
    const subtitle = "The services that were ordered in this namespace.";
    const browse = h("a", { id: "browse", class: "button primary", href: route(namespace, "catalog") }, "Order a service");
    if (instances.length === 0) {
      return [heading(title, subtitle), empty("database", "Nothing has been ordered here yet", browse)];
    }
    const bindingsOf = Map.groupBy(bindings, (binding) => binding.instance);
    const rows = instances.map((instance) => [
      h("a", { id: `instance-${instance.name}`, href: route(namespace, "instances", instance.name) }, instance.name),
      instance.class,
      instance.plan,
      statusCell(instance.status),
      bindingsOf.get(instance.name)?.map((binding) => binding.secret).join(", ") ?? h("span", { class: "muted" }, "none"),
      moment(instance.created),
    ]);
    return [
      heading(title, subtitle, browse),
      h("div", { class: "panel instances" }, table(["Name", "Class", "Plan", "Status", "Secrets", "Created"], rows)),
    ];
  });
  live(root, place, ["instances"], [list.element], list.show);
}
