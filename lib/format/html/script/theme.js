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

/** @param {boolean} dark */
export function applyTheme(dark) {
  document.documentElement.dataset.theme = dark ? "dark" : "light";
  resolvedColours.clear();
  for (const node of document.querySelectorAll("canvas, #theme")) {
    node.dispatchEvent(new Event("themechange"));
  }
}

export function themeButton() {
  const isDark = () => document.documentElement.dataset.theme === "dark";
  const node = button("", () => applyTheme(!isDark()));
  const relabel = () => (node.textContent = isDark() ? "Light" : "Dark");
  node.id = "theme";
  node.addEventListener("themechange", relabel);
  prefersDark.addEventListener("change", () => applyTheme(prefersDark.matches));
  applyTheme(prefersDark.matches);
  relabel();
  return node;
}
