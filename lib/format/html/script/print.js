// Printing. The charts are painted before the pages are laid out, so style/print.css goes by a class.
import { applyTheme } from "./theme.js";

export function listenToPrinting() {
  const root = document.documentElement;
  /** @type {(() => void) | null} */
  let restore = null;
  addEventListener("beforeprint", () => {
    const wasDark = root.dataset.theme === "dark";
    const folded = [...document.querySelectorAll("details")].filter((node) => !node.open);
    const setPrinting = (/** @type {boolean} */ isPrinting) => {
      root.classList.toggle("printing", isPrinting);
      for (const node of folded) node.open = isPrinting;
      applyTheme(wasDark && !isPrinting);
    };
    restore ??= () => setPrinting(false);
    setPrinting(true);
  });
  addEventListener("afterprint", () => {
    restore?.();
    restore = null;
  });
}
