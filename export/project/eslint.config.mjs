import js from "@eslint/js";
import { defineConfig } from "eslint/config";
import typescript from "typescript-eslint";

export default defineConfig({
  files: ["**/*.ts"],
  extends: [js.configs.recommended, typescript.configs.recommended],
  languageOptions: { parserOptions: { projectService: true } },
  // A check that is not awaited cannot fail its test.
  rules: { "@typescript-eslint/no-floating-promises": "error" },
});
