import js from "@eslint/js";
import { defineConfig } from "eslint/config";
import typescript from "typescript-eslint";

/** Each folder imports only those before it. src/imports.test.ts forbids cycles within a folder. */
const LAYERS = [
  "geometry",
  "api",
  "sync",
  "ui",
  "editor/stores",
  "editor/tools",
  "editor/commands",
  "editor/canvas",
  "editor/views",
  "editor/dialogs",
  "features",
];

const forbidden = (layer) => ({
  regex: `^(\\.\\./)+(${layer}|${layer.split("/").at(-1)})/`,
  message: `${layer} is a later layer: see LAYERS in eslint.config.js.`,
});

export default defineConfig(
  { ignores: ["src/api/schema.d.ts"] },
  js.configs.recommended,
  {
    files: ["src/**/*.{ts,tsx}"],
    extends: [typescript.configs.strictTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
    rules: {
      "@typescript-eslint/restrict-template-expressions": ["error", { allowNumber: true }],
      "@typescript-eslint/no-confusing-void-expression": "off",
    },
  },
  {
    files: ["src/**/*.tsx"],
    ignores: ["src/ui/controls.tsx"],
    rules: {
      "no-restricted-syntax": [
        "error",
        {
          selector: "JSXOpeningElement[name.name=/^(button|form)$/]",
          message: "Use Button or Form from ui/controls, which act once.",
        },
      ],
    },
  },

  ...LAYERS.map((layer, index) => ({
    files: [`src/${layer}/**`],
    ignores: ["**/*.test.ts"],
    rules: { "no-restricted-imports": ["error", { patterns: LAYERS.slice(index + 1).map(forbidden) }] },
  })),
  {
    files: ["src/{geometry,sync}/**", "src/editor/{tools,commands}/**", "src/**/stores/**"],
    rules: { "no-restricted-globals": ["error", "window", "document", "localStorage", "sessionStorage", "fetch"] },
  },
);
