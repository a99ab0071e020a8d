// The parts that several views are made of.

import { h } from "./dom.js";
import { icon } from "./icons.js";

/**
 * @import { Child } from "./dom.js"
 * @import { IconName } from "./icons.js"
 * @import { Class, State } from "./types.js"
 */

/**
 * @param {string} title
 * @param {string} subtitle
 * @param {...Child} actions
 */
export function heading(title, subtitle, ...actions) {
  return h("div", { class: "heading" },
    h("div", { class: "titles" }, h("h1", {}, title), h("p", { class: "muted" }, subtitle)), ...actions);
}

/**
 * @param {Child[]} header A title, and then whatever goes beside it.
 * @param {...Child} body
 */
export function panel([title, ...beside], ...body) {
  return h("section", { class: "panel" },
    h("header", {}, h("h2", {}, title), h("div", { class: "row" }, ...beside)), ...body);
}

/**
 * @param {State} state
 * @param {string} [label]
 */
export function badge(state, label = state) {
  return h("span", { class: "badge", "data-state": state }, label);
}

/**
 * @param {string[]} columns
 * @param {Child[][]} rows
 */
export function table(columns, rows) {
  return h("table", {},
    h("thead", {}, h("tr", {}, ...columns.map((column) => h("th", { scope: "col" }, column)))),
    h("tbody", {}, ...rows.map((cells) => h("tr", {}, ...cells.map((cell, i) => h("td", { "data-label": columns[i] }, cell))))));
}

/**
 * Returns a badge over the reason for it, unless all is well.
 * @param {{state: State, message?: string}} status
 * @param {string} [label]
 */
export function statusCell({ state, message }, label) {
  const cell = new DocumentFragment();
  cell.append(badge(state, label));
  if (state !== "Ready" && message) {
    cell.append(h("p", { class: "muted" }, message));
  }
  return cell;
}

/**
 * @param {IconName} picture
 * @param {string} title
 * @param {...Child} advice
 */
export function empty(picture, title, ...advice) {
  return h("div", { class: "empty" }, icon(picture), h("h2", {}, title), ...advice);
}

/**
 * Returns a link to an address from a broker. Anything but a web address stays text.
 * @param {string} label
 * @param {string} address
 */
export function outsideLink(label, address) {
  if (!/^https?:\/\//i.test(address)) {
    return h("span", { class: "muted" }, `${label}: ${address}`);
  }
  return h("a", { class: "button", href: address, title: address, target: "_blank", rel: "noopener noreferrer" }, icon("open"), label);
}

/** @type {[RegExp, IconName][]} */
const kindsOfService = [
  [/cache|redis|valkey/, "bolt"],
  [/database|sql|mariadb|mongo/, "database"],
  [/queue|messaging|kafka|amq/, "queue"],
  [/web|http|nginx|site/, "globe"],
];

/**
 * Returns a class's icon. An image is shown only if it is inline, since
 * fetching one would need the internet and tell its host who is looking.
 * @param {Pick<Class, "name" | "icon" | "traits">} service
 */
export function logo(service) {
  const words = [service.name, service.icon?.match(/^icon-.*/), ...(service.traits ?? [])].join(" ").toLowerCase();
  const drawn = icon(kindsOfService.find(([pattern]) => pattern.test(words))?.[1] ?? "box");
  const element = h("span", { class: "logo" }, drawn);
  if (service.icon?.startsWith("data:image/")) {
    element.replaceChildren(h("img", { src: service.icon, alt: "", error: () => element.replaceChildren(drawn) }));
  }
  const hue = [...service.name].reduce((sum, letter) => (sum * 31 + letter.charCodeAt(0)) % 360, 0);
  element.style.setProperty("--hue", String(hue));
  return element;
}
