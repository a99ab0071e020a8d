// The catalog: a card for each class, with search and filters.

import { address, addressWith, route } from "../address.js";
import { fill, h, region } from "../dom.js";
import { notice } from "../feedback.js";
import { icon } from "../icons.js";
import { live } from "../live.js";
import { empty, heading, logo } from "../widgets.js";

/** @import { Class, View } from "../types.js" */

const mostChips = 14;

/** @type {View} */
export function catalog(root, place) {
  // The filters are in the address, so that Back returns to them.
  const { query } = address();
  /** @type {Class[]} */
  let classes = [];
  const traits = new Set(query.getAll("trait"));
  const search = h("input", { id: "search", type: "search", value: query.get("search") ?? "", placeholder: "Search services", "aria-label": "Search services", input: filter });
  const broker = h("select", { id: "broker", "aria-label": "Broker", change: filter }, h("option", {}, query.get("broker")));
  const chips = h("div", { class: "row", role: "group", "aria-label": "Traits" });
  const cards = region((/** @type {{matches: Class[], total: number}} */ { matches, total }) => {
    if (total === 0) {
      return [empty("box", "The catalog is empty", h("p", { class: "muted" },
        "Add to it with ", h("code", {}, "tsbup template add"), " or ", h("code", {}, "tsbup broker register"), "."))];
    }
    if (matches.length === 0) {
      return [empty("search", "No service matches", h("button", { click: clear }, "Clear the filters"))];
    }
    return [h("ul", { class: "cards" }, ...matches.map((service) => h("li", {}, card(place.namespace, service))))];
  });

  function draw() {
    const words = search.value.toLowerCase().split(/\s+/);
    const matches = classes.filter((service) => {
      const text = [service.name, service.displayName, service.description, service.traits].join(" ").toLowerCase();
      return words.every((word) => text.includes(word))
        && [...traits].every((trait) => service.traits?.includes(trait))
        && (!broker.value || service.broker === broker.value);
    });
    cards.show({ matches, total: classes.length });
    fill(chips, ...[...new Set([...commonTraits(classes), ...traits])].map((trait) => h("button", {
      id: `trait-${trait}`,
      class: "chip",
      "aria-pressed": String(traits.has(trait)),
      click() {
        if (!traits.delete(trait)) {
          traits.add(trait);
        }
        filter();
      },
    }, trait)));
  }

  function filter() {
    const filters = [["search", search.value], ["broker", broker.value], ...[...traits].map((trait) => ["trait", trait])];
    history.replaceState(null, "", addressWith({ query: new URLSearchParams(filters.filter(([, value]) => value)) }));
    draw();
  }

  function clear() {
    traits.clear();
    search.value = broker.value = "";
    filter();
    search.focus();
  }

  addEventListener("keydown", (event) => {
    if (event.key === "/" && event.target !== search) {
      event.preventDefault();
      search.focus();
    }
  }, { signal: place.signal });

  live(root, place, ["catalog"], [
    heading("Catalog", "Pick a service, order it, and get its credentials in a Secret."),
    h("div", { class: "filters" }, h("div", { class: "search" }, icon("search"), search), broker),
    chips,
    cards.element,
  ], (data) => {
    classes = data;
    const chosen = broker.value;
    const brokers = [...new Set([chosen, ...classes.map((service) => service.broker)])].filter(Boolean).sort();
    fill(broker, h("option", { value: "" }, "All brokers"), ...brokers.map((name) => h("option", { selected: name === chosen }, name)));
    draw();
  });
}

/**
 * Returns the traits that most classes have. Search finds the others.
 * @param {Class[]} classes
 */
function commonTraits(classes) {
  const uses = Map.groupBy(classes.flatMap((service) => service.traits ?? []), (trait) => trait);
  return [...uses]
    .sort(([a, ofA], [b, ofB]) => ofB.length - ofA.length || a.localeCompare(b))
    .slice(0, mostChips)
    .map(([trait]) => trait);
}

/**
 * @param {string} namespace
 * @param {Class} service
 */
function card(namespace, service) {
  const href = service.namespace ? route(namespace, "catalog", service.name, "namespace") : route(namespace, "catalog", service.name);
  return h("a", { id: `class-${href}`, class: "panel card", href },
    h("div", { class: "heading" },
      logo(service),
      h("div", { class: "titles" }, h("h2", {}, service.displayName || service.name), h("p", { class: "muted" }, service.broker))),
    h("div", { class: "about" }, h("p", {}, service.description), cannotRun(service)),
    h("ul", { class: "row" }, ...(service.traits ?? []).map((trait) => h("li", { class: "tag" }, trait))));
}

/** @param {Class} service */
export function cannotRun({ problems }) {
  return problems && notice("Failed", h("strong", {}, "Cannot run: "), problems.join("\n"));
}
