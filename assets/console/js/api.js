// Talking to the tsbup process that serves this page.

/** @import { Problem, Topics } from "./types.js" */

const retryDelay = 1000;

// The token moves from the address bar, which an audience can read, to storage.
const given = new URLSearchParams(location.search).get("token");
if (given) {
  localStorage.setItem("token", given);
  history.replaceState(null, "", location.pathname + location.hash);
}

/** The namespace that requests act in; empty for the one that the console was started in. */
export const namespace = {
  get: () => sessionStorage.getItem("namespace") ?? "",
  set: (/** @type {string} */ name) => sessionStorage.setItem("namespace", name),
};

class Refusal extends Error {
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
  return { message: "the console has stopped", hints: ["start it again with: tsbup console"] };
}

/**
 * @param {string[]} path
 * @param {RequestInit} init
 */
async function request(path, init) {
  const query = new URLSearchParams({ namespace: namespace.get() });
  const response = await fetch(`api/${path.map(encodeURIComponent).join("/")}?${query}`, {
    ...init,
    headers: { Authorization: `Bearer ${localStorage.getItem("token")}` },
  });
  if (!response.ok) {
    throw new Refusal(await response.json());
  }
  return response;
}

/**
 * Makes a request and returns its answer.
 * @param {"GET" | "POST" | "DELETE"} method
 * @param {string[]} path
 * @param {unknown} [body]
 */
export async function call(method, path, body) {
  const response = await request(path, { method, body: JSON.stringify(body) });
  return response.json();
}

/**
 * Reports each new state of a topic, and each break in the connection, until signal ends it.
 * @template {keyof Topics} Topic
 * @param {[Topic, ...string[]]} path
 * @param {AbortSignal} signal
 * @param {(data: Topics[Topic]) => void} onData
 * @param {(problem: Problem) => void} onProblem
 */
export async function watch(path, signal, onData, onProblem) {
  while (!signal.aborted) {
    // A browser allows a site six connections, so a tab out of sight gives its own up.
    const hidden = new AbortController();
    const attempt = AbortSignal.any([signal, hidden.signal]);
    document.addEventListener("visibilitychange", () => hidden.abort(), { signal: attempt });
    try {
      for await (const line of lines(await request(["watch", ...path], { signal: attempt }))) {
        const { data, problem } = JSON.parse(line);
        if (problem) {
          onProblem(problem);
        } else {
          onData(data);
        }
      }
    } catch (error) {
      if (!attempt.aborted) {
        onProblem(explain(error));
      }
    }
    hidden.abort();
    await new Promise((resolve) => {
      if (document.hidden) {
        document.addEventListener("visibilitychange", resolve, { once: true });
      } else {
        setTimeout(resolve, retryDelay);
      }
    });
  }
}

/** @param {Response} response */
async function* lines(response) {
  const reader = response.body?.pipeThrough(new TextDecoderStream()).getReader();
  let rest = "";
  for (let chunk = await reader?.read(); chunk && !chunk.done; chunk = await reader?.read()) {
    const parts = (rest + chunk.value).split("\n");
    rest = parts.pop() ?? "";
    yield* parts;
  }
}
