const js = require("@eslint/js");

module.exports = [
  js.configs.recommended,
  {
    languageOptions: { sourceType: "script" },
    rules: {
      // The files share one scope. tsc sees all of it, and reports what is undefined.
      "no-undef": "off",
      "no-unused-vars": ["error", { vars: "local" }],
      "no-var": "error",
      "prefer-const": "error",
      eqeqeq: "error",
    },
  },
  { files: ["**/cypress/**/*.js"], languageOptions: { sourceType: "module" } },
];
