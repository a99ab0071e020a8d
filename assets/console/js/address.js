// The page's address, which alone says what is shown: #/namespaces/NAMESPACE/SECTION/NAME?QUERY.
// So a link, a second tab and the Back button all lead to the same object.

/**
 * Returns the link to a view.
 * @param {string} namespace
 * @param {...string} path
 */
export function route(namespace, ...path) {
  return `#/${["namespaces", namespace, ...path].map(encodeURIComponent).join("/")}`;
}

/** Reads the address. The namespace is empty if it names none. */
export function address() {
  const [, route, query] = location.hash.match(/^#?([^?]*)\??(.*)$/) ?? [];
  const path = route.split("/").filter(Boolean).map(decode);
  const [, namespace = ""] = path[0] === "namespaces" ? path.splice(0, 2) : [];
  return { namespace, path, query: new URLSearchParams(query) };
}

/**
 * Returns the present address in another namespace, or with another query.
 * @param {Partial<ReturnType<typeof address>>} change
 */
export function addressWith(change) {
  const { namespace, path, query } = { ...address(), ...change };
  return route(namespace, ...path) + (query.size > 0 ? `?${query}` : "");
}

/** @param {string} segment */
function decode(segment) {
  try {
    return decodeURIComponent(segment);
  } catch {
    return segment; // It was typed, with a % that escapes nothing.
  }
}
