import js from "@eslint/js";
import { defineConfig } from "eslint/config";
import typescript from "typescript-eslint";

const withoutLayers = (...layers) => ["error", { patterns: layers.map((layer) => `../${layer}/*`) }];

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
    files: ["src/{pages,views}/**"],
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
  // Imports point one way: geometry <- store <- tools <- views <- pages. The last two also use ui.
  { files: ["src/ui/**"], rules: { "no-restricted-imports": withoutLayers("store", "tools", "views", "pages") } },
  {
    files: ["src/geometry/**"],
    rules: { "no-restricted-imports": withoutLayers("api", "store", "tools", "views", "pages") },
  },
  { files: ["src/store/**"], rules: { "no-restricted-imports": withoutLayers("tools", "views", "pages") } },
  { files: ["src/tools/**"], rules: { "no-restricted-imports": withoutLayers("views", "pages") } },
  { files: ["src/views/**"], rules: { "no-restricted-imports": withoutLayers("pages") } },
  {
    files: ["src/{geometry,store,tools}/**"],
    rules: { "no-restricted-globals": ["error", "window", "document", "localStorage", "sessionStorage", "fetch"] },
  },
);
