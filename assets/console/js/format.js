// Turning values into words.

/**
 * Returns a parameter's value as one would type it.
 * @param {unknown} value
 */
export function typed(value) {
  return typeof value === "string" ? value : JSON.stringify(value) ?? "";
}

/**
 * Capitalises a message, which the server writes to follow "error:".
 * @param {string} text
 */
export function sentence(text) {
  return text.charAt(0).toUpperCase() + text.slice(1);
}

/**
 * Returns the time of day, or for another day the date.
 * @param {string} timestamp
 */
export function moment(timestamp) {
  const time = new Date(timestamp);
  if (time.toDateString() === new Date().toDateString()) {
    return time.toLocaleTimeString([], { hourCycle: "h23" });
  }
  return time.toLocaleDateString([], { month: "short", day: "numeric" });
}
