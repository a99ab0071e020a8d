// The shapes of the server's answers. They mirror the Go types of the same names.

/**
 * @typedef {"Ready" | "Pending" | "Stuck" | "Starting" | "Down" | "Failed" | "NotUpdated" | "Deleting" | "Unknown"} State
 * @typedef {{state: State, ready: boolean, reason?: string, message?: string}} Status
 * @typedef {{message: string, hints?: string[], outage?: boolean, mistakes?: Mistakes}} Problem
 * @typedef {{name?: string, binding?: string, parameters?: Record<string, string>, problem?: Problem}} Mistakes
 */

/**
 * @typedef {object} Parameter
 * @property {string} name
 * @property {string} [title]
 * @property {string} [description]
 * @property {string} [type] A type of JSON schema, or in the page's own fields "name".
 * @property {unknown} [default]
 * @property {unknown[]} [choices]
 * @property {boolean} [required]
 * @property {boolean} [generated]
 * @property {boolean} [secret]
 * @property {boolean} [numeric]
 * @property {boolean} [kept] Set by the page: an instance has a value that is not shown.
 */

/**
 * @typedef {object} Entry
 * @property {string} name
 * @property {string} [displayName]
 * @property {string} description
 * @property {string} [namespace]
 * @property {string} broker
 * @property {string[]} [traits]
 * @property {boolean} bindable
 * @property {boolean} [default]
 * @property {boolean} [removed]
 *
 * @typedef {Entry & {free: boolean, parameters?: Parameter[], bindParameters?: Parameter[]}} Plan
 * @typedef {Entry & {longDescription?: string, documentationURL?: string, icon?: string, problems?: string[], plans: Plan[]}} Class
 */

/**
 * @typedef {{name: string, class: string, plan: string, scope: string, bind: boolean, bindingName: string, parameters: Record<string, string>, showSecrets?: boolean}} Order
 * @typedef {Mistakes & {command: string, manifest?: string}} Preview
 */

/**
 * @typedef {{name: string, namespace?: string, url: string, status: Status}} Broker
 * @typedef {{name: string, class: string, plan: string, broker?: string, bindable: boolean, status: Status, dashboardURL?: string, created: string}} Instance
 * @typedef {{name: string, instance: string, secret: string, secretVersion?: string, status: Status, credentials?: Record<string, string>, events?: ClusterEvent[]}} Binding
 * @typedef {{time: string, warning?: boolean, reason: string, message: string}} ClusterEvent
 * @typedef {{kind: string, name: string, status: Status}} Part
 * @typedef {{service: string, port: number}} Site
 * @typedef {Site & {address: string, hostPort: number, protocol: string, message?: string}} Port
 */

/**
 * @typedef {object} Picture
 * @property {Instance & {parameters?: Record<string, unknown>, parametersFrom?: {name: string}[], events?: ClusterEvent[]}} instance
 * @property {Broker} [broker]
 * @property {Class} [class]
 * @property {Plan} [plan]
 * @property {string} [cannotBind]
 * @property {string} [abandon]
 * @property {Part[]} [parts]
 * @property {Binding[]} [bindings]
 * @property {Site[]} [sites]
 * @property {Port[]} [ports]
 * @property {Data} [data]
 */

/** @typedef {{snapshots: {name: string, created: string}[], file?: string}} Data */

/**
 * @typedef {{name: string, enabled: boolean, ready: boolean, version?: string, message?: string}} Component
 * @typedef {{context: string, ready: boolean, message?: string, kubernetesVersion?: string, nodes?: string[], components?: Component[]}} Cluster
 */

/**
 * What can be watched, by the first word of its path.
 * @typedef {object} Topics
 * @property {{context: string, namespace: string, namespaces: string[]}} session
 * @property {Class[]} catalog
 * @property {{instances: Instance[], bindings: Binding[]}} instances
 * @property {Picture | null} instance
 * @property {{cluster: Cluster, brokers?: Broker[], version: string}} cluster
 */

/**
 * Where a view is: its namespace, and a signal that the user has left it.
 * @typedef {{namespace: string, signal: AbortSignal}} Place
 */

/**
 * A view draws itself into root, and keeps it up to date until its place is left.
 * @typedef {(root: HTMLElement, place: Place, ...path: string[]) => void} View
 */

export {};
