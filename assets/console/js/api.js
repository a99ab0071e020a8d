// Talking to the tsbup process that serves this page. Every request names its
// namespace, so it acts on what was shown even if the page has since moved on.

/** @import { Place, Problem, Topics } from "./types.js" */

export const retryDelay = 1000;

// The token moves from the address bar, which an audience can read, to storage.
const given = new URLSearchParams(location.search).get("token");
if (given) {
  localStorage.setItem("token", given);
  history.replaceState(null, "", location.pathname + location.hash);
}

/** An error that has words for the user. */
export class Refusal extends Error {
  /** @param {Problem} problem */
  constructor(problem) {
    super(problem.message);
    this.problem = problem;
  }
}

/**
 * Says what went wrong with a request.
 * @param {unknown} error
 * @returns {Problem}
 */
export function explain(error) {
  if (error instanceof Refusal) {
    return error.problem;
  }
  return { message: "the console has stopped", hints: ["start it again with: tsbup console"], outage: true };
}

/**
 * @param {string} namespace
 * @param {string[]} path
 */
function endpoint(namespace, path) {
  return new URL(`api/${path.map(encodeURIComponent).join("/")}?${new URLSearchParams({ namespace })}`, location.href);
}

/**
 * Makes a request and returns its answer.
 * @param {"GET" | "POST" | "PATCH" | "DELETE"} method
 * @param {string} namespace
 * @param {string[]} path
 * @param {unknown} [body]
 */
export async function call(method, namespace, path, body) {
  const response = await fetch(endpoint(namespace, path), {
    method,
    body: JSON.stringify(body),
    headers: { Authorization: `Bearer ${localStorage.getItem("token")}` },
  });
  if (response.ok) {
    return response.json();
  }
  const isJSON = response.headers.get("Content-Type") === "application/json";
  throw new Refusal(isJSON ? await response.json() : { message: await response.text() });
}

/**
 * Reports each new state of a topic, and each break in the connection, until the place is left.
 * It takes a WebSocket, since all the windows of a browser share six HTTP connections to a site.
 * @template {keyof Topics} Topic
 * @param {Place} place
 * @param {[Topic, ...string[]]} path
 * @param {(data: Topics[Topic]) => void} onData
 * @param {(problem: Problem) => void} onProblem
 */
export async function watch({ namespace, signal }, path, onData, onProblem) {
  const url = endpoint(namespace, ["watch", ...path]);
  url.protocol = "ws:";
  while (!signal.aborted) {
    // The list of protocols is the only header that a page can set here.
    const socket = new WebSocket(url, ["tsbup", `token.${localStorage.getItem("token")}`]);
    const close = () => socket.close();
    signal.addEventListener("abort", close);
    socket.addEventListener("message", (event) => {
      const { data, problem } = JSON.parse(event.data);
      if (problem) {
        onProblem(problem);
      } else {
        onData(data);
      }
    }, { signal });
    await new Promise((resolve) => socket.addEventListener("close", resolve));
    signal.removeEventListener("abort", close);
    if (!signal.aborted) {
      // A socket does not tell why it was refused.
      await call("GET", namespace, ["ping"]).catch((error) => signal.aborted || onProblem(explain(error)));
      await new Promise((resolve) => setTimeout(resolve, retryDelay));
    }
  }
}
