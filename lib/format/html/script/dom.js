// Building the page. Strings always become text nodes, so a user's name can never be markup.
import { typeset } from "./text.js";

/** @typedef {Node | string | null | false} Child */

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, string>} attributes
 * @param {...Child} children
 */
export function element(tag, attributes = {}, ...children) {
  const node = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  for (const child of children) if (child) node.append(child);
  return node;
}

/**
 * Replaces a node's children, however many there are.
 * @template {Element} Parent
 * @param {Parent} node
 * @param {Child[]} children
 */
export function fill(node, children) {
  const fragment = document.createDocumentFragment();
  for (const child of children) if (child) fragment.append(child);
  node.replaceChildren(fragment);
  return node;
}

/**
 * @param {string} label
 * @param {() => void} action
 */
export function button(label, action, look = "") {
  const node = element("button", { type: "button", class: look }, label);
  node.addEventListener("click", action);
  return node;
}

/**
 * Buttons of which one is pressed.
 * @param {string} label
 * @param {string[]} options
 * @param {(index: number) => void} onChoice
 */
export function choice(label, options, onChoice) {
  const press = (/** @type {number} */ chosen) =>
    buttons.forEach((node, i) => node.setAttribute("aria-pressed", String(i === chosen)));
  /** @param {number} chosen */
  function choose(chosen) {
    press(chosen);
    onChoice(chosen);
  }
  const buttons = options.map((option, i) => button(option, () => choose(i)));
  const node = element("div", { class: "choice", role: "group", "aria-label": label });
  return { node: fill(node, buttons), choose, press };
}

/**
 * The same among many.
 * @param {string} label
 * @param {string[]} options
 * @param {(index: number) => void} onChoice
 */
export function menu(label, options, onChoice) {
  const node = element("select", { "aria-label": label },
    ...options.map((option) => element("option", {}, option)));
  node.addEventListener("change", () => onChoice(node.selectedIndex));
  return node;
}

/**
 * The line beneath a chart that describes what is pointed at.
 * @param {string} hint what it says otherwise
 */
export function readout(hint) {
  const node = element("p", { class: "readout hint", "aria-live": "polite" }, hint);
  /** @param {string | null} text */
  function say(text) {
    node.textContent = text ?? hint;
    node.classList.toggle("hint", text === null);
  }
  return { node, say };
}

/**
 * A sentence of the C code's, with figures as the page writes them. Names in it are fenced.
 * @param {string} sentence
 */
export function prose(sentence) {
  return sentence.split("\x1f").map((part, i, parts) => (i % 2 === 0 ? typeset(part) :
    element("span", { class: parts[i + 1]?.startsWith(" › ") ? "name ancestor" : "name named" }, part)));
}

/**
 * @param {string[]} titles one that begins with ">" is over figures
 * @param {Child[][]} lines
 */
export function plainTable(titles, lines) {
  const plain = titles.map((title) => title.replace(/^>/, ""));
  const line = (/** @type {"th" | "td"} */ tag, /** @type {Child[]} */ cells) => element("tr", {},
    ...cells.map((cell, i) => element(tag,
      { class: titles[i].startsWith(">") ? "figure" : "", "data-title": plain[i] }, cell)));
  return element("div", { class: "scroll" }, element("table", { class: "plain" },
    element("thead", {}, line("th", plain)),
    fill(element("tbody"), lines.map((cells) => line("td", cells)))));
}

/**
 * One section of the page.
 * @param {string} id
 * @param {string} title
 * @param {string} caption
 * @param {Child[]} tools
 * @param {...Child} children
 */
export function card(id, title, caption, tools, ...children) {
  const heading = element("h2", { id: `${id}-title` }, title);
  const header = element("header", {}, heading, element("p", { class: "caption" }, caption),
    element("div", { class: "tools" }, ...tools));
  return element("section", { id, class: "card", "aria-labelledby": heading.id }, header,
    ...children);
}

/**
 * Labelled figures; those without a text are left out.
 * @param {string} look a class name
 * @param {[string, string | null | undefined | false][]} facts
 */
export function factList(look, facts) {
  return fill(element("dl", { class: look }), facts.map(([label, text]) =>
    text ? element("div", {}, element("dt", {}, label), element("dd", {}, text)) : null));
}

/** @param {string} colour the name of a colour in theme.css */
export function swatch(colour) {
  return element("span", { class: `swatch ${colour}`, style: `--colour: var(--${colour})` });
}

/**
 * Runs the action for a key, and keeps the browser from acting on it too.
 * @param {HTMLElement} node
 * @param {Record<string, (event: KeyboardEvent) => void>} actions
 */
export function onKeys(node, actions) {
  node.addEventListener("keydown", (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey || !actions[event.key]) return;
    event.preventDefault();
    actions[event.key](event);
  });
}
