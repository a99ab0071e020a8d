// Keeping a view up to date, with its loading and error states.

import { watch } from "./api.js";
import { byId, fill, h } from "./dom.js";
import { problemNotice } from "./feedback.js";

/** @import { Topics } from "./types.js" */

/**
 * Calls show with each state of a topic. Until the first, root says that it is
 * loading; then it holds content. In an outage that stays, dimmed, under a banner.
 * @template {keyof Topics} Topic
 * @param {HTMLElement} root
 * @param {AbortSignal} signal
 * @param {[Topic, ...string[]]} path
 * @param {Node[]} content
 * @param {(data: Topics[Topic]) => void} show
 */
export function live(root, signal, path, content, show) {
  const outage = byId("outage");
  const loading = h("p", { class: "loading" }, "Loading…");
  fill(root, loading);
  watch(path, signal, (data) => {
    fill(outage);
    if (loading.isConnected) {
      fill(root, ...content);
    }
    show(data);
  }, (problem) => {
    loading.textContent = "Waiting to reconnect…";
    const banner = problemNotice({ ...problem, hints: [...(problem.hints ?? []), "this page reconnects by itself"] });
    if (banner.textContent !== outage.textContent) {
      fill(outage, banner);
    }
  });
}
