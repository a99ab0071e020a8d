// The shapes of the server's answers. They mirror the Go types of the same names.

/**
 * @typedef {"Ready" | "Pending" | "Failed" | "Deleting" | "Unknown"} State
 * @typedef {{state: State, ready: boolean, reason?: string, message?: string}} Status
 * @typedef {{message: string, hints?: string[]}} Problem
 */

/**
 * @typedef {object} Parameter
 * @property {string} name
 * @property {string} [title]
 * @property {string} [description]
 * @property {string} [type]
 * @property {unknown} [default]
 * @property {unknown[]} [choices]
 * @property {boolean} [required]
 * @property {boolean} [generated]
 * @property {boolean} [secret]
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
 * @typedef {Entry & {free: boolean, parameters?: Parameter[]}} Plan
 * @typedef {Entry & {longDescription?: string, documentationURL?: string, icon?: string, problems?: string[], plans: Plan[]}} Class
 */

/**
 * @typedef {{name: string, class: string, plan: string, scope: string, bind: boolean, parameters: Record<string, string>}} Order
 * @typedef {{command: string, manifest?: string, name?: string, parameters?: Record<string, string>, problem?: Problem}} Preview
 */

/**
 * @typedef {{name: string, namespace?: string, url: string, status: Status}} Broker
 * @typedef {{name: string, class: string, plan: string, broker?: string, bindable: boolean, status: Status, dashboardURL?: string, created: string}} Instance
 * @typedef {{name: string, instance: string, secret: string, status: Status, credentials?: Record<string, string>, events?: ClusterEvent[]}} Binding
 * @typedef {{time: string, warning?: boolean, reason: string, message: string}} ClusterEvent
 * @typedef {{kind: string, name: string, status: Status}} Part
 * @typedef {{service: string, port: number}} Site
 */

/**
 * @typedef {object} Picture
 * @property {Instance & {parameters?: Record<string, unknown>, events?: ClusterEvent[]}} instance
 * @property {Broker} [broker]
 * @property {Class} [class]
 * @property {Part[]} [parts]
 * @property {Binding[]} [bindings]
 * @property {Site[]} [sites]
 */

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
 * A view draws itself into root, and keeps it up to date until signal ends it.
 * @typedef {(root: HTMLElement, signal: AbortSignal, ...path: string[]) => void} View
 */

export {};
