// Building the page. Strings always become text nodes, so a user's name can never be markup.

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
  fill(node, children);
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
export function button(label, action) {
  const node = element("button", { type: "button" }, label);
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
  /** @param {number} chosen */
  function choose(chosen) {
    buttons.forEach((node, i) => node.setAttribute("aria-pressed", String(i === chosen)));
    onChoice(chosen);
  }
  const buttons = options.map((option, i) => button(option, () => choose(i)));
  const node = element("div", { class: "choice", role: "group", "aria-label": label });
  return { node: fill(node, buttons), choose };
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
  return element("span", { class: "swatch", style: `background: var(--${colour})` });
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
