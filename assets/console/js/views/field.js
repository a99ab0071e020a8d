// One field of the order form, made from a parameter of a plan's schema.

import { h } from "../dom.js";
import { typed } from "../format.js";

/** @import { Parameter } from "../types.js" */

/**
 * @typedef {object} Field
 * @property {Parameter} parameter
 * @property {HTMLElement} element
 * @property {HTMLInputElement | HTMLSelectElement | HTMLTextAreaElement} control
 * @property {() => string} given What was entered; empty if the default stands.
 * @property {(problem: string) => void} blame Shows what is wrong, or with "" that nothing is.
 */

/**
 * @param {string} id
 * @param {Parameter} parameter
 * @param {string} [entered] What the field held before it was drawn anew.
 * @returns {Field}
 */
export function field(id, parameter, entered) {
  // The value of a secret default stays with the broker or the operator.
  const preset = parameter.secret ? "" : typed(parameter.default);
  const control = controlFor(parameter, preset);
  const problem = h("p", { id: `${id}-problem`, class: "problem", "aria-live": "polite" });
  control.id = id;
  control.value = entered || preset;
  control.required = Boolean(parameter.required);
  control.setAttribute("aria-describedby", `${id}-problem ${id}-help`);

  return {
    parameter,
    control,
    element: h("div", { class: "field" },
      h("label", { for: id },
        parameter.title || parameter.name,
        parameter.required && h("span", { class: "tag" }, "required"),
        parameter.title && h("code", {}, parameter.name)),
      control,
      problem,
      parameter.description && h("p", { id: `${id}-help`, class: "muted" }, parameter.description)),
    given: () => (control.value === preset ? "" : control.value),
    blame(text) {
      problem.textContent = text;
      control.ariaInvalid = String(text !== "");
    },
  };
}

/**
 * @param {Parameter} parameter
 * @param {string} preset
 */
function controlFor(parameter, preset) {
  const choices = parameter.choices ?? (parameter.type === "boolean" ? [true, false] : undefined);
  if (choices) {
    return h("select", {},
      !preset && h("option", { value: "" }, "Not set"),
      ...choices.map((choice) => h("option", { value: typed(choice) }, typed(choice))));
  }
  let placeholder = preset;
  if (parameter.generated) {
    placeholder = "Generated if empty";
  } else if (parameter.secret && parameter.default) {
    placeholder = "The default if empty";
  }
  const structured = parameter.type === "object" || parameter.type === "array";
  if (structured || preset.includes("\n")) {
    return h("textarea", { rows: "4", spellcheck: "false", placeholder: placeholder || `A JSON ${parameter.type}` });
  }
  return h("input", {
    type: parameter.secret ? "password" : "text",
    inputmode: parameter.type === "integer" ? "numeric" : undefined,
    autocomplete: parameter.secret ? "new-password" : "off",
    spellcheck: "false",
    placeholder,
  });
}
