// The label of a section that follows the range, with the way back to the whole run.
import { button, element } from "./dom.js";

/** @param {import("./focus.js").Focus} focus */
export function rangeChip(focus) {
  const label = element("span");
  const close = button("×", () => focus.go({ range: null }), "link");
  for (const name of ["title", "aria-label"]) close.setAttribute(name, "Show the whole run");
  const node = element("span", { class: "chip" }, label, close);
  focus.on(["range"], () => {
    const { course, range } = focus;
    const text = course && range ? course.textOf(range) : "";
    node.hidden = !text;
    label.textContent = text && `Iteration${text.includes(" ") ? "s" : ""} ${text}`;
  });
  return node;
}
