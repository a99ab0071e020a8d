// The order form. The server checks it as it is filled in, with the code that
// checks the command line, and says what the same order is there.

import { call, explain } from "../api.js";
import { fill, h } from "../dom.js";
import { copyButton, problemNotice, whileBusy } from "../feedback.js";
import { route, sentence } from "../format.js";
import { panel } from "../widgets.js";
import { field } from "./field.js";

/**
 * @import { Class, Order, Plan, Preview } from "../types.js"
 * @import { Field } from "./field.js"
 */

const typingPause = 150;

/**
 * @param {Class} service
 * @param {string} scope
 */
export function orderForm(service, scope) {
  const plans = service.plans.filter((plan) => !plan.removed);
  let plan = plans.find((plan) => plan.default) ?? plans.find((plan) => plan.free) ?? plans.at(0);
  /** @type {Field[]} */
  let fields = [];
  // A field is not blamed until the user has had a go at it.
  /** @type {Set<EventTarget | null>} */
  const touched = new Set();
  let timer = 0;
  let latest = 0;

  const suggestion = service.name.toLowerCase().replace(/[^a-z0-9]+/g, "-").replace(/^-|-$/g, "");
  const name = field("name", { name: "Instance name", required: true, description: "What the instance, and its Secret, will be called." }, suggestion);
  const parameters = h("div", { class: "fields" });
  const bind = h("input", { id: "bind", type: "checkbox" });
  const bindOption = option(bind, "Bind it too", "Put its credentials in a Secret.");
  const trouble = h("div", { class: "stack" });
  const submit = h("button", { id: "order", class: "primary" }, "Order");
  const command = h("pre", { id: "command" });
  const manifest = h("pre", { id: "manifest" });

  /** @param {Plan | undefined} chosen */
  function choose(chosen) {
    plan = chosen;
    const entered = new Map(fields.map((field) => [field.parameter.name, field.given()]));
    fields = (plan?.parameters ?? []).map((parameter) => field(`parameter-${parameter.name}`, parameter, entered.get(parameter.name)));
    fill(parameters, ...fields.map((field) => field.element));
    parameters.hidden = fields.length === 0;
    bindOption.hidden = !plan?.bindable;
  }

  /** @returns {Order} */
  function currentOrder() {
    const given = fields.filter((field) => field.given());
    return {
      name: name.control.value.trim(),
      class: service.name,
      plan: plans.length > 1 ? plan?.name ?? "" : "",
      scope,
      bind: bind.checked && !bindOption.hidden,
      parameters: Object.fromEntries(given.map((field) => [field.parameter.name, field.given()])),
    };
  }

  /** Shows what is wrong with the form, and returns whether nothing is. */
  async function check() {
    const turn = ++latest;
    /** @type {Preview} */
    const preview = await call("POST", ["preview"], currentOrder()).catch((error) => ({ command: "", problem: explain(error) }));
    if (turn === latest) {
      name.blame(sentence(preview.name ?? ""));
      for (const { parameter, control, blame } of fields) {
        const problem = touched.has(control) && new Map(Object.entries(preview.parameters ?? {})).get(parameter.name);
        blame(problem ? `${parameter.title || parameter.name} ${problem}` : "");
      }
      // A class that cannot run says so above the form already.
      fill(trouble, preview.problem && (touched.has(submit) || !service.problems) && problemNotice(preview.problem));
      command.textContent = preview.command;
      manifest.textContent = preview.manifest ?? "# Shown once the form is complete.";
    }
    return Boolean(preview.manifest) && !preview.name;
  }

  async function place() {
    clearTimeout(timer);
    for (const control of [submit, ...fields.map((field) => field.control)]) {
      touched.add(control);
    }
    if (!(await check())) {
      [name, ...fields].find((field) => field.control.ariaInvalid === "true")?.control.focus();
      return;
    }
    const order = currentOrder();
    submit.textContent = "Ordering…";
    await call("POST", ["instances"], order).finally(() => (submit.textContent = "Order"));
    location.hash = route("instances", order.name);
  }

  /** @param {"command" | "manifest"} what */
  function copy(what) {
    // What is on the screen has its secrets hidden; what is copied has to work.
    return copyButton(what, async () => (await call("POST", ["preview"], { ...currentOrder(), showSecrets: true }))[what] ?? "");
  }

  const form = h("form", {
    class: "panel fields",
    novalidate: true,
    input(event) {
      touched.add(event.target);
      clearTimeout(timer);
      timer = setTimeout(check, typingPause);
    },
    submit(event) {
      event.preventDefault();
      whileBusy(submit, place);
    },
  },
  name.element,
  plans.length > 1 && h("fieldset", {}, h("legend", {}, "Plan"), ...plans.map((each) => option(
    h("input", { type: "radio", name: "plan", checked: each === plan, change: () => choose(each) }),
    (each.displayName || each.name) + (each.free ? "" : " (paid)"), each.description))),
  parameters, trouble, h("footer", {}, bindOption, submit));

  choose(plan);
  check();
  return { form, equivalents: [panel(["As a command", copy("command")], command), panel(["As a manifest", copy("manifest")], manifest)] };
}

/**
 * @param {HTMLInputElement} input
 * @param {string} title
 * @param {string} description
 */
function option(input, title, description) {
  return h("label", { class: "option" }, input, h("div", {}, h("strong", {}, title), h("p", { class: "muted" }, description)));
}
