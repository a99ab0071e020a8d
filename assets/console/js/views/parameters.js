// An instance's parameters, and the form that changes them.

import { call } from "../api.js";
import { h, region } from "../dom.js";
import { typed } from "../format.js";
import { panel, table } from "../widgets.js";
import { field, valuesOf } from "./field.js";
import { requestForm } from "./request.js";

/** @import { Parameter, Picture, Place } from "../types.js" */

/** The server sends this in place of a secret value. */
const hidden = "<hidden>";

/**
 * @param {Place} place
 * @param {string} instance
 */
export function parameterPanel({ namespace }, instance) {
  /** @type {{values: Record<string, unknown>, parameters: Parameter[], editable: boolean}} */
  let state;
  let editing = false;
  const part = region(() => [editing ? panel(["Parameters"], editor()) : listing()]);
  // News of the instance leaves an open form alone.
  const redraw = () => part.show(editing || state);

  /** @param {boolean} open */
  function edit(open) {
    editing = open;
    redraw();
    /** @type {HTMLElement | null} */ (part.element.querySelector("input, select, textarea, button"))?.focus();
  }

  function listing() {
    const rows = Object.entries(state.values).map(([name, value]) => [h("code", {}, name), h("code", {}, typed(value))]);
    return (rows.length > 0 || state.parameters.length > 0) && panel(
      ["Parameters", state.editable && h("button", { id: "edit", class: "small", click: () => edit(true) }, "Edit")],
      rows.length > 0 ? table(["Name", "Value"], rows) : h("p", { class: "muted" }, "All have their defaults."));
  }

  function editor() {
    const values = new Map(Object.entries(state.values));
    const unlisted = [...values.keys()].filter((name) => !state.parameters.some((parameter) => parameter.name === name));
    const fields = [...state.parameters, ...unlisted.map((name) => /** @type {Parameter} */ ({ name }))].map((parameter) => {
      const secret = parameter.secret || typed(values.get(parameter.name)).includes(hidden);
      const current = { ...parameter, default: values.get(parameter.name) ?? parameter.default, secret, kept: secret || parameter.generated };
      return field(`parameter-${parameter.name}`, current, new Map());
    });

    async function save() {
      const parameters = valuesOf(fields);
      const unset = fields.filter((field) => field.changed() && field.control.value === "").map((field) => field.parameter.name).filter((name) => values.has(name));
      if (Object.keys(parameters).length + unset.length > 0) {
        await call("PATCH", namespace, ["instances", instance], { parameters, unset });
      }
      edit(false);
    }

    return requestForm({ parameters: fields }, save,
      h("button", { id: "save", class: "primary" }, "Save"), h("button", { type: "button", click: () => edit(false) }, "Cancel"));
  }

  return {
    element: part.element,
    /** @param {Picture} picture */
    show({ instance: { parameters: values = {}, status }, plan }) {
      state = { values, parameters: plan?.parameters ?? [], editable: status.state !== "Deleting" };
      redraw();
    },
  };
}
