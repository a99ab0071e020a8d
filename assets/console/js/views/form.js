// The order form. The server checks it as it is filled in, with the code that
// checks the command line, and says what the same order is there.

import { route } from "../address.js";
import { call, explain, Refusal, retryDelay } from "../api.js";
import { fill, h } from "../dom.js";
import { copyButton, problemNotice, toast, whileBusy } from "../feedback.js";
import { sentence } from "../format.js";
import { panel } from "../widgets.js";
import { blameParameters, field, focusMistake, valuesOf } from "./field.js";

/**
 * @import { Class, Order, Place, Plan, Preview } from "../types.js"
 * @import { Field } from "./field.js"
 */

const typingPause = 150;

/**
 * @typedef {{entries: Map<string, string>, plan?: string, bind?: boolean}} Draft
 */

/**
 * What was entered for each class, until it is ordered. A form is drawn anew when
 * the namespace or the class changes. It may hold passwords, so it is not stored.
 * @type {Map<string, Draft>}
 */
const drafts = new Map();

/**
 * @param {Place} place
 * @param {Class} service
 * @param {string} scope
 */
export function orderForm({ namespace, signal }, service, scope) {
  const key = `${scope}/${service.name}`;
  /** @type {Draft} */
  const draft = drafts.get(key) ?? { entries: new Map() };
  drafts.set(key, draft);
  const plans = service.plans.filter((plan) => !plan.removed);
  let plan = plans.find((plan) => plan.name === draft.plan) ?? plans.find((plan) => plan.default) ?? plans.find((plan) => plan.free) ?? plans.at(0);
  /** @type {Field[]} */
  let fields = [];
  let submitted = false;
  let timer = 0;
  let latest = 0;

  const suggestion = service.name.toLowerCase().replace(/[^a-z0-9]+/g, "-").replace(/^-|-$/g, "");
  const name = field("name", { name: "Instance name", type: "name", default: suggestion, required: true, description: `What it will be called, in namespace ${namespace}.` }, draft.entries);
  const binding = field("binding", { name: "Binding name", type: "name", description: "What the binding and its Secret will be called. If empty, as the instance is." }, draft.entries);
  const parameters = h("div", { class: "fields" });
  const bind = h("input", { id: "bind", type: "checkbox", checked: draft.bind, input: offerBinding });
  const bindOption = option(bind, "Bind it too", "Put its credentials in a Secret.");
  const trouble = h("div", { id: "trouble", class: "stack", role: "alert" });
  const submit = h("button", { id: "order", class: "primary" }, "Order");
  const command = h("pre", { id: "command" });
  const manifest = h("pre", { id: "manifest" });

  /** @param {Plan | undefined} chosen */
  function choose(chosen) {
    plan = chosen;
    fields = (plan?.parameters ?? []).map((parameter) => field(`parameter-${parameter.name}`, parameter, draft.entries));
    fill(parameters, ...fields.map((field) => field.element));
    parameters.hidden = fields.length === 0;
    bindOption.hidden = !plan?.bindable;
    offerBinding();
  }

  function offerBinding() {
    draft.bind = bind.checked;
    binding.element.hidden = !bind.checked || bindOption.hidden;
  }

  /** @returns {Order} */
  function currentOrder() {
    return {
      name: name.control.value.trim(),
      class: service.name,
      plan: plans.length > 1 ? plan?.name ?? "" : "",
      scope,
      bind: !binding.element.hidden,
      bindingName: binding.element.hidden ? "" : binding.control.value.trim(),
      parameters: valuesOf(fields),
    };
  }

  /**
   * @param {Order} order
   * @returns {Promise<Preview>}
   */
  function preview(order) {
    return call("POST", namespace, ["preview"], order).catch((error) => ({ command: "", problem: explain(error) }));
  }

  /** Shows what is wrong with the form, and what it comes to. */
  async function check(order = currentOrder()) {
    clearTimeout(timer);
    const turn = ++latest;
    const result = await preview(order);
    if (turn === latest) {
      name.blame(sentence(result.name ?? ""));
      binding.blame(sentence(result.binding ?? ""));
      // A field is not blamed until the user has had a go at it.
      const unplaced = blameParameters(fields, result.parameters, (field) => submitted || field.changed());
      fill(trouble, result.problem && problemNotice(result.problem), unplaced && problemNotice({ message: unplaced }));
      command.textContent = result.command;
      manifest.textContent = result.manifest ?? "# Shown once the form is complete.";
      if (result.problem?.outage && form.isConnected) {
        checkIn(retryDelay);
      }
    }
    return result;
  }

  /** @param {number} delay */
  function checkIn(delay) {
    clearTimeout(timer);
    timer = setTimeout(() => check(), delay);
  }

  async function place() {
    submitted = true;
    const order = currentOrder();
    const result = await check(order);
    if (!result.manifest || result.name || result.binding || result.problem) {
      focusMistake(form);
      return;
    }
    submit.textContent = "Ordering…";
    await call("POST", namespace, ["instances"], order).finally(() => (submit.textContent = "Order"));
    drafts.delete(key);
    if (signal.aborted) {
      toast(`${order.name} is ordered in namespace ${namespace}`);
    } else {
      location.hash = route(namespace, "instances", order.name);
    }
  }

  /** @param {"command" | "manifest"} what */
  function copy(what) {
    return copyButton(what, async () => {
      // What is on the screen has its secrets hidden; what is copied has to work.
      const result = await preview({ ...currentOrder(), showSecrets: true });
      if (result.manifest) {
        return result[what] ?? "";
      }
      submitted = true;
      await check();
      focusMistake(form);
      const mistakes = [result.name && `name: ${result.name}`, result.binding && `binding: ${result.binding}`, blameParameters([], result.parameters), result.problem?.message];
      throw new Refusal({ message: `the ${what} was not copied`, hints: mistakes.flatMap((mistake) => mistake || []), outage: result.problem?.outage });
    });
  }

  const form = h("form", {
    class: "panel fields",
    novalidate: true,
    input: () => checkIn(typingPause),
    submit(event) {
      event.preventDefault();
      whileBusy(submit, place);
    },
  },
  name.element,
  plans.length > 1 && h("fieldset", {}, h("legend", {}, "Plan"), ...plans.map((each) => option(
    h("input", {
      id: `plan-${each.name}`,
      type: "radio",
      name: "plan",
      checked: each === plan,
      change() {
        draft.plan = each.name;
        choose(each);
      },
    }),
    (each.displayName || each.name) + (each.free ? "" : " (paid)"), each.description))),
  parameters, binding.element, h("footer", {}, trouble, bindOption, submit));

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
