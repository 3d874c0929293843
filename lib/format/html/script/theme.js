// Light and dark: the system's choice, until the reader makes another.
import { button } from "./dom.js";

const prefersDark = matchMedia("(prefers-color-scheme: dark)");

/** @type {Map<string, string>} */
const resolvedColours = new Map();

/**
 * A colour of theme.css, for a canvas.
 * @param {string} name
 */
export function themeColour(name) {
  const known = resolvedColours.get(name) ??
    getComputedStyle(document.documentElement).getPropertyValue(`--${name}`);
  resolvedColours.set(name, known);
  return known;
}

export function themeButton() {
  /** @param {boolean} dark */
  function apply(dark) {
    document.documentElement.dataset.theme = dark ? "dark" : "light";
    node.textContent = dark ? "Light" : "Dark";
    resolvedColours.clear();
    for (const canvas of document.querySelectorAll("canvas")) {
      canvas.dispatchEvent(new Event("themechange"));
    }
  }
  const node = button("", () => apply(document.documentElement.dataset.theme !== "dark"));
  node.id = "theme";
  prefersDark.addEventListener("change", () => apply(prefersDark.matches));
  apply(prefersDark.matches);
  return node;
}
