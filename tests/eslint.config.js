import css from "@eslint/css";
import js from "@eslint/js";
import globals from "globals";

export default [
  // A failed browser test leaves copies of the built site there.
  { ignores: ["**/test-results/"] },
  { ...js.configs.recommended, files: ["**/*.js"] },
  {
    files: ["www/**/*.js"],
    languageOptions: { sourceType: "script" },
    // The build joins these scripts, so they share their top-level names. The type checker follows those.
    rules: { "no-undef": "off", "no-unused-vars": ["error", { vars: "local" }] },
  },
  { files: ["tests/**/*.js"], languageOptions: { globals: { ...globals.node, ...globals.browser } } },
  {
    files: ["www/**/*.css"],
    plugins: { css },
    language: "css/css",
    rules: {
      // Only what Chrome, Firefox and Safari all had by 2023. Of the exceptions, `user-select` stands
      // beside Safari's `-webkit-user-select`, and the page loses nothing that matters without the rest.
      "css/use-baseline": ["error", { available: 2023, allowProperties: ["user-select", "accent-color", "scrollbar-gutter", "overflow-anchor"] }],
    },
  },
];
