// Keeps the keyboard working. A browser drops the focus when its element is removed or disabled, as a chip
// is once it has been clicked. The view then gets it.

/** @type {Element | null} */
let lastFocused = null;

addEventListener("focusin", () => (lastFocused = document.activeElement));

new MutationObserver(() => {
  const isLost = lastFocused && (!lastFocused.isConnected || lastFocused.matches(":disabled"));
  if (!isLost || ![document.body, lastFocused].includes(document.activeElement)) return;
  const heir = ["dialog[open] .dialog-body", ".focus-target", ".welcome .primary"].map((selector) => document.querySelector(selector)).find(Boolean);
  /** @type {HTMLElement | undefined} */ (heir)?.focus({ preventScroll: true });
}).observe(document.documentElement, { childList: true, subtree: true, attributeFilter: ["disabled"] });
