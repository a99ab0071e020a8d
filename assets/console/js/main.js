// The frame of the page: which view is shown, the namespace picker and the theme.

import { address, addressWith, route } from "./address.js";
import { watch } from "./api.js";
import { byId, fill, h } from "./dom.js";
import { showOutage } from "./feedback.js";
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

const picker = /** @type {HTMLSelectElement} */ (byId("namespace"));
/** @type {import("./types.js").Topics["session"] | undefined} */
let session;
let shown = new AbortController();

function navigate() {
  shown.abort();
  shown = new AbortController();
  if (!address().namespace) {
    if (!session) {
      fill(byId("view"), h("p", { class: "loading" }, "Loading…"));
      return;
    }
    history.replaceState(null, "", addressWith({ namespace: session.namespace }));
  }
  const { namespace, path: [wanted, ...path] } = address();
  const section = sections.has(wanted) ? wanted : "catalog";
  for (const link of /** @type {NodeListOf<HTMLAnchorElement>} */ (document.querySelectorAll("a[data-section]"))) {
    link.href = route(namespace, link.dataset.section ?? "");
    link.ariaCurrent = link.matches("nav a") && link.dataset.section === section ? "page" : null;
  }
  document.title = `${path[0] ?? section} · ${namespace} · tsbup`;
  drawPicker();
  const [all, one = all] = sections.get(section) ?? [];
  (path.length > 0 ? one : all)(byId("view"), { namespace, signal: shown.signal }, ...path);
}

function drawPicker() {
  const { namespace } = address();
  const names = [...new Set([namespace, ...(session?.namespaces ?? [])])].sort();
  fill(picker, ...names.map((name) => h("option", { selected: name === namespace }, name)));
}

function followSession() {
  picker.addEventListener("change", () => {
    // An instance is of one namespace, so its page gives way to the list.
    const { path } = address();
    history.pushState(null, "", addressWith({ namespace: picker.value, path: path[0] === "instances" ? ["instances"] : path }));
    navigate();
  });
  watch({ namespace: "", signal: new AbortController().signal }, ["session"], (data) => {
    session = data;
    fill(byId("context"), badge("Ready", session.context));
    if (address().namespace) {
      drawPicker();
    } else {
      navigate();
    }
  }, (problem) => {
    fill(byId("context"), badge("Failed", session?.context || "offline"));
    if (!address().namespace) {
      showOutage(problem);
    }
  });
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
