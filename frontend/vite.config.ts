import { defineConfig } from "vite";

export default defineConfig({
  publicDir: false,
  base: "/static/annotator/",
  worker: { rolldownOptions: { output: { entryFileNames: "[name].js" } } },
  build: {
    outDir: "../annotator/static/annotator",
    emptyOutDir: true,
    cssCodeSplit: false,
    modulePreload: false,
    license: { fileName: "licenses.md" },
    rolldownOptions: {
      input: "src/main.tsx",
      // The server's pages name these two files.
      output: { format: "iife", entryFileNames: "app.js", assetFileNames: "app[extname]" },
    },
  },
});
