// The frame of the page: which view is shown, the namespace picker and the theme.

import { namespace, watch } from "./api.js";
import { byId, fill, h } from "./dom.js";
import { icon } from "./icons.js";
import { catalog } from "./views/catalog.js";
import { cluster } from "./views/cluster.js";
import { instance } from "./views/instance.js";
import { instances } from "./views/instances.js";
import { order } from "./views/order.js";
import { badge } from "./widgets.js";

/**
 * The view of each section, and that of one thing in it.
 * @type {Map<string, import("./types.js").View[]>}
 */
const sections = new Map([
  ["catalog", [catalog, order]],
  ["instances", [instances, instance]],
  ["cluster", [cluster]],
]);

let shown = new AbortController();

function navigate() {
  shown.abort();
  shown = new AbortController();
  const [wanted, ...path] = location.hash.split("/").slice(1).map(decodeURIComponent);
  const section = sections.has(wanted) ? wanted : "catalog";
  for (const link of document.querySelectorAll("nav a")) {
    link.ariaCurrent = link.getAttribute("href") === `#/${section}` ? "page" : null;
  }
  document.title = `${path[0] ?? section} · tsbup`;
  const [all, one = all] = sections.get(section) ?? [];
  (path.length > 0 ? one : all)(byId("view"), shown.signal, ...path);
}

function followSession() {
  const picker = /** @type {HTMLSelectElement} */ (byId("namespace"));
  picker.addEventListener("change", () => {
    namespace.set(picker.value);
    // An instance is of one namespace, so its page gives way to the list.
    history.replaceState(null, "", location.hash.replace(/^(#\/instances)\/.*/, "$1") || "#/catalog");
    navigate();
  });
  let context = "";
  watch(["session"], new AbortController().signal, (session) => {
    context = session.context;
    const current = namespace.get() || session.namespace;
    const names = [...new Set([current, ...session.namespaces])].sort();
    fill(picker, ...names.map((name) => h("option", { selected: name === current }, name)));
    fill(byId("context"), badge("Ready", context));
  }, () => fill(byId("context"), badge("Failed", context || "offline")));
}

function offerThemes() {
  const { dataset } = document.documentElement;
  dataset.theme = localStorage.getItem("theme") ?? "";
  fill(byId("theme"), icon("theme"));
  byId("theme").addEventListener("click", () => {
    const dark = dataset.theme ? dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
    dataset.theme = dark ? "light" : "dark";
    localStorage.setItem("theme", dataset.theme);
  });
}

addEventListener("hashchange", () => {
  navigate();
  byId("view").focus({ preventScroll: true });
});
offerThemes();
followSession();
navigate();
