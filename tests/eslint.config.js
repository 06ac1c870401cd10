import js from "@eslint/js";
import globals from "globals";

export default [
  js.configs.recommended,
  {
    files: ["www/**"],
    languageOptions: { sourceType: "script", globals: { ...globals.browser, ...globals.worker, wasm_bindgen: "readonly" } },
    // `<\/script>` must stay escaped, because a saved page holds this script inline.
    rules: { "no-useless-escape": "off" },
  },
  { files: ["tests/**"], languageOptions: { globals: { ...globals.node, ...globals.browser } } },
];
