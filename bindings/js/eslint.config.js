import js from "@eslint/js";
import { defineConfig } from "eslint/config";
import typescript from "typescript-eslint";

const nodeGlobals = Object.getOwnPropertyNames(globalThis);

export default defineConfig(
  { ignores: ["dist"] },
  js.configs.recommended,
  { rules: { "max-len": ["error", { code: 120 }] } },
  {
    files: ["**/*.js"],
    languageOptions: { globals: Object.fromEntries(nodeGlobals.map((name) => [name, "readonly"])) },
  },
  {
    files: ["**/*.ts"],
    extends: typescript.configs.strictTypeChecked,
    languageOptions: { parserOptions: { projectService: true } },
  },
);
