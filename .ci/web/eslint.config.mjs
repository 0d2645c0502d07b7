import css from "@eslint/css";
import js from "@eslint/js";
import html from "@html-eslint/eslint-plugin";

export default [
  {
    files: ["**/*.js"],
    languageOptions: { sourceType: "script" },
    rules: {
      ...js.configs.recommended.rules,
      // The scripts share one scope, which the type checker knows.
      "no-undef": "off",
      "no-restricted-properties": [
        "error",
        ...["innerHTML", "outerHTML", "insertAdjacentHTML"].map((property) => ({ property })),
      ],
      "max-len": ["error", { code: 120, ignoreRegExpLiterals: true }],
    },
  },
  {
    files: ["**/*.css"],
    language: "css/css",
    plugins: { css },
    rules: {
      ...css.configs.recommended.rules,
      "css/no-important": "off",
      "css/no-invalid-properties": ["error", { allowUnknownVariables: true }],
    },
  },
  {
    files: ["**/*.html"],
    language: "@html-eslint/html",
    plugins: { "@html-eslint": html },
    rules: {
      ...html.configs["flat/recommended"].rules,
      "@html-eslint/attrs-newline": "off",
      "@html-eslint/element-newline": "off",
      "@html-eslint/indent": "off",
    },
  },
];
