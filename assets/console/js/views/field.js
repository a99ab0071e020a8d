// One field of a form, made from a parameter of a plan's schema.

import { h } from "../dom.js";
import { typed } from "../format.js";

/** @import { Parameter } from "../types.js" */

const mostRows = 12;

/**
 * @typedef {object} Field
 * @property {Parameter} parameter
 * @property {HTMLElement} element
 * @property {HTMLInputElement | HTMLSelectElement | HTMLTextAreaElement} control
 * @property {() => boolean} changed Whether it holds something other than the default.
 * @property {(problem: string) => void} blame Shows what is wrong, or with "" that nothing is.
 */

/**
 * @param {string} id
 * @param {Parameter} parameter
 * @param {Map<string, string>} entries What the user has entered, by id. It outlasts the field.
 * @returns {Field}
 */
export function field(id, parameter, entries) {
  // The value of a secret default stays with the broker or the operator. A text area has one kind of line end.
  const preset = parameter.secret ? "" : typed(parameter.default).replace(/\r\n?/g, "\n");
  const entered = entries.get(id) ?? preset;
  const problem = h("p", { id: `${id}-problem`, class: "problem", "aria-live": "polite" });
  let control = prepare(controlFor(parameter, preset, entered), entered);

  /**
   * @param {Field["control"]} made
   * @param {string} value
   */
  function prepare(made, value) {
    made.id = id;
    made.value = value;
    if (made instanceof HTMLSelectElement && made.selectedIndex < 0) {
      made.value = preset; // What was chosen is an option of another plan.
    }
    made.required = Boolean(parameter.required);
    made.setAttribute("aria-describedby", `${id}-problem ${id}-help`);
    made.addEventListener("input", () => {
      if (made.value === preset) {
        entries.delete(id);
      } else {
        entries.set(id, made.value);
      }
      fit(made);
    });
    fit(made);
    return made;
  }

  // A password field would drop the line breaks of a key or a certificate.
  control.addEventListener("paste", (event) => {
    const pasted = /** @type {ClipboardEvent} */ (event).clipboardData?.getData("text/plain") ?? "";
    if (control instanceof HTMLInputElement && control.type === "password" && /\n./.test(pasted)) {
      event.preventDefault();
      const line = control;
      const value = line.value.slice(0, line.selectionStart ?? 0) + pasted + line.value.slice(line.selectionEnd ?? 0);
      control = prepare(controlFor(parameter, preset, value), value);
      line.replaceWith(control);
      control.focus();
      control.dispatchEvent(new Event("input", { bubbles: true }));
    }
  });

  return {
    parameter,
    get control() {
      return control;
    },
    element: h("div", { class: "field" },
      h("label", { for: id },
        parameter.title || parameter.name,
        parameter.required && h("span", { class: "tag" }, "required"),
        parameter.title && h("code", {}, parameter.name)),
      control,
      problem,
      parameter.description && h("p", { id: `${id}-help`, class: "muted" }, parameter.description)),
    changed: () => control.value !== preset,
    blame(text) {
      problem.textContent = text;
      control.ariaInvalid = String(text !== "");
    },
  };
}

/**
 * Returns the values of the fields that were filled in, by parameter.
 * @param {Field[]} fields
 */
export function valuesOf(fields) {
  const given = fields.filter((field) => field.changed() && field.control.value !== "");
  return Object.fromEntries(given.map((field) => [field.parameter.name, field.control.value]));
}

/**
 * Marks the fields whose parameters have problems, and returns in words the problems that have no field.
 * @param {Field[]} fields
 * @param {Record<string, string> | undefined} problems
 * @param {(field: Field) => boolean} [due] Whether it is time to blame a field.
 */
export function blameParameters(fields, problems = {}, due = () => true) {
  const left = new Map(Object.entries(problems));
  for (const field of fields) {
    const { name, title } = field.parameter;
    field.blame(left.has(name) && due(field) ? `${title || name} ${left.get(name)}` : "");
    left.delete(name);
  }
  return [...left].map(([name, problem]) => `parameter ${name} ${problem}`).join("\n");
}

/**
 * Moves the focus to the first marked field of a form.
 * @param {HTMLElement} form
 */
export function focusMistake(form) {
  /** @type {HTMLElement | null} */ (form.querySelector('[aria-invalid="true"]'))?.focus();
}

/** @param {Field["control"]} control */
function fit(control) {
  if (control instanceof HTMLTextAreaElement) {
    control.rows = Math.min(control.value.split("\n").length, mostRows);
  }
}

/**
 * @param {Parameter} parameter
 * @param {string} preset
 * @param {string} value
 */
function controlFor(parameter, preset, value) {
  const { type = "string", secret } = parameter;
  const choices = parameter.choices ?? (type === "boolean" ? [true, false] : undefined);
  if (choices) {
    const options = new Set(choices.map(typed));
    return h("select", {},
      !options.has(preset) && h("option", { value: preset }, preset || "Not set"),
      ...[...options].map((option) => h("option", { value: option }, option)));
  }
  const structured = type === "object" || type === "array";
  let placeholder = preset || (structured ? `A JSON ${type}` : "");
  if (parameter.kept) {
    placeholder = "Unchanged if empty";
  } else if (parameter.generated) {
    placeholder = "Generated if empty";
  } else if (secret && parameter.default) {
    placeholder = "The default if empty";
  }
  // Any text may have several lines, and no schema tells which.
  const oneLine = secret || parameter.numeric || ["integer", "number", "name"].includes(type);
  if (structured || !oneLine || value.includes("\n")) {
    return h("textarea", { class: secret && !structured && "secret", spellcheck: "false", autocapitalize: "off", placeholder });
  }
  return h("input", {
    type: secret ? "password" : "text",
    inputmode: type === "integer" ? "numeric" : undefined,
    autocomplete: secret ? "new-password" : "off",
    autocapitalize: "off",
    spellcheck: "false",
    placeholder,
  });
}
