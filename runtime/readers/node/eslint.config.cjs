// Run from this folder: eslint .
"use strict";

const errors = [
  "array-callback-return",
  "consistent-return",
  "eqeqeq",
  "no-cond-assign",
  "no-const-assign",
  "no-dupe-class-members",
  "no-dupe-keys",
  "no-empty",
  "no-fallthrough",
  "no-prototype-builtins",
  "no-redeclare",
  "no-self-compare",
  "no-shadow",
  "no-undef",
  "no-unreachable",
  "no-unsafe-optional-chaining",
  "no-unused-vars",
  "no-useless-escape",
  "no-var",
  "prefer-const",
  "require-yield",
  "strict",
  "use-isnan",
  "valid-typeof",
];

module.exports = [
  {
    languageOptions: {
      // The oldest syntax that a wrapped program's Node must understand is that of Node 14.
      ecmaVersion: 2020,
      sourceType: "commonjs",
      globals: { Buffer: "readonly", __dirname: "readonly", process: "readonly" },
    },
    rules: Object.fromEntries(errors.map((rule) => [rule, "error"])),
  },
];
