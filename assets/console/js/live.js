// Keeping a view up to date, with its loading and error states.

import { watch } from "./api.js";
import { fill, h } from "./dom.js";
import { endOutage, showOutage } from "./feedback.js";

/** @import { Place, Topics } from "./types.js" */

/**
 * Calls show with each state of a topic. Until the first, root says that it is
 * loading; then it holds content. In an outage that stays, dimmed, under a banner.
 * @template {keyof Topics} Topic
 * @param {HTMLElement} root
 * @param {Place} place
 * @param {[Topic, ...string[]]} path
 * @param {Node[]} content
 * @param {(data: Topics[Topic]) => void} show
 */
export function live(root, place, path, content, show) {
  const loading = h("p", { class: "loading" }, "Loading…");
  fill(root, loading);
  watch(place, path, (data) => {
    endOutage();
    if (loading.isConnected) {
      fill(root, ...content);
    }
    show(data);
  }, (problem) => {
    loading.textContent = "Waiting to reconnect…";
    showOutage(problem);
  });
}
