// A short form that is checked when it is sent: to bind an instance, or to change it.

import { explain } from "../api.js";
import { fill, h } from "../dom.js";
import { problemNotice, whileBusy } from "../feedback.js";
import { sentence } from "../format.js";
import { blameParameters, focusMistake } from "./field.js";

/**
 * @import { Child } from "../dom.js"
 * @import { Field } from "./field.js"
 */

/**
 * Returns a form that marks the fields for which a request is refused.
 * @param {{binding?: Field, parameters: Field[]}} fields
 * @param {() => Promise<void>} send
 * @param {HTMLButtonElement} submit
 * @param {Child} [cancel]
 */
export function requestForm({ binding, parameters }, send, submit, cancel) {
  const trouble = h("div", { class: "stack", role: "alert" });

  async function attempt() {
    try {
      await send();
    } catch (error) {
      const { mistakes } = explain(error);
      if (!mistakes) {
        throw error;
      }
      binding?.blame(sentence(mistakes.binding ?? ""));
      const unplaced = blameParameters(parameters, mistakes.parameters);
      fill(trouble, mistakes.problem && problemNotice(mistakes.problem), unplaced && problemNotice({ message: unplaced }));
      focusMistake(form);
    }
  }

  const form = h("form", {
    class: "fields",
    novalidate: true,
    input: ({ target }) => [binding, ...parameters].find((field) => field?.control === target)?.blame(""),
    submit(event) {
      event.preventDefault();
      whileBusy(submit, attempt);
    },
  }, binding?.element, ...parameters.map((field) => field.element), trouble, h("div", { class: "row" }, submit, cancel));
  return form;
}
