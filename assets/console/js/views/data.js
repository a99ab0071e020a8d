// An instance's snapshots, and the ways back to one or to the baseline.

import { call } from "../api.js";
import { h, region } from "../dom.js";
import { action, confirmed, toast } from "../feedback.js";
import { moment } from "../format.js";
import { panel, table } from "../widgets.js";

/** @import { Data, Picture, Place } from "../types.js" */

/**
 * @param {Place} place
 * @param {string} name
 */
export function dataPanel(place, name) {
  const path = ["instances", name];
  let file = "";

  /** @type {HTMLInputElement} */
  const input = h("input", { id: "snapshot-name", type: "text", "aria-label": "Name of a new snapshot", placeholder: "Name of a new snapshot" });
  const save = action({ id: "save-snapshot" }, async () => {
    await call("POST", place.namespace, [...path, "snapshots"], { name: input.value });
    input.value = "";
  }, "Save snapshot");
  const reset = action({ id: "reset", class: "danger" }, async () => {
    const after = file ? `what the seeds and the setup of ${file} give it` : "nothing, since this namespace has no project file";
    if (await confirmed(place, "Reset", name, `This replaces all its data with ${after}.`)) {
      await call("POST", place.namespace, [...path, "reset"]);
      toast(`${name} is reset`);
    }
  }, "Reset");

  /** @param {string} snapshot */
  const restore = (snapshot) => action({ id: `restore-${snapshot}` }, async () => {
    if (await confirmed(place, "Restore", name, `This replaces all its data with that of snapshot ${snapshot}.`)) {
      await call("POST", place.namespace, [...path, "snapshots", snapshot, "restore"]);
      toast(`${name} is restored`);
    }
  }, "Restore");
  const list = region((/** @type {Data["snapshots"]} */ snapshots) => [snapshots.length === 0
    ? h("p", { class: "muted" }, "It has no snapshots.")
    : table(["Snapshot", "Saved", ""], snapshots.map((s) => [s.name, moment(s.created), restore(s.name)]))]);

  const element = panel(["Data", reset], h("div", { id: "snapshots", class: "stack" }, list.element, h("div", { class: "row" }, input, save)));
  return {
    element,
    /** @param {Picture} picture */
    show({ data }) {
      element.hidden = !data;
      file = data?.file ?? "";
      list.show(data?.snapshots ?? []);
    },
  };
}
