// The part of the page's address after "#", as in #loop=animate&step=/solve/cg&range=100-199.

/**
 * Fields stay encoded. `show` is the section to scroll to.
 * @typedef {Partial<Record<"loop" | "step" | "value" | "iteration" | "range" | "show", string>>}
 *   Address
 */

/** @returns {Address} */
export function readAddress() {
  return Object.fromEntries(location.hash.slice(1).split("&").map((field) => field.split("="))
    .filter((parts) => parts.length === 2));
}

/**
 * @param {Address} address
 * @param {boolean} replaces whether Back skips the address that it leaves
 */
export function writeAddress(address, replaces) {
  const hash = `#${Object.entries(address).filter(([, text]) => text !== undefined)
    .map((field) => field.join("=")).join("&")}`;
  // A notebook's frame has no address of its own, and must leave the notebook's Back alone.
  if (hash === location.hash || location.protocol === "about:") return;
  try {
    history[replaces ? "replaceState" : "pushState"](null, "", hash);
  } catch {
    // A sandbox refuses, and so does Safari after many calls. The page works without.
  }
}

/** @param {import("./profile.js").Loop} loop */
export function loopKey({ name, implicit }) {
  return encodeURIComponent(name) + (implicit ? ";implicit" : "");
}

/**
 * A row goes by its path, because its number may change when a running job rewrites the page.
 * @param {import("./tree.js").Tree} tree
 * @param {import("./profile.js").Row} row
 */
export function stepKey(tree, row) {
  return tree.pathOf(row).map(stepKeyPart).join("");
}

/** @param {import("./profile.js").Row} row */
function stepKeyPart({ name, kind }) {
  return `/${encodeURIComponent(name)}${kind === "step" ? "" : `;${kind}`}`;
}

/**
 * @param {import("./tree.js").Tree} tree
 * @param {string} key
 */
export function stepOfKey(tree, key) {
  /** @type {import("./profile.js").Row | undefined} */
  let row = tree.root;
  for (const part of key.split("/").slice(1)) {
    row = row && tree.children[row.id].find((child) => stepKeyPart(child) === `/${part}`);
  }
  return row;
}
