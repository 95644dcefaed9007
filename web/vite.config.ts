import { defineConfig } from "vite";

const standIn = (name: string): string => `${import.meta.dirname}/verify/node/${name}.ts`;

export default defineConfig({
  // The page that verifies runs the same code as `council verify`.
  resolve: {
    alias: [
      { find: "node:crypto", replacement: standIn("crypto") },
      { find: "multiformats/hashes/sha2", replacement: standIn("sha2") },
      { find: /^node:(util|module|timers\/promises)$/, replacement: standIn("rest") },
    ],
  },
  base: "./",
  logLevel: "warn",
  build: {
    outDir: "../dist/web",
    emptyOutDir: true,
    // The content security policy allows no data: address.
    assetsInlineLimit: 0,
    modulePreload: false,
    // The verifier holds a tokenizer's vocabulary, and is loaded only when it is used.
    chunkSizeWarningLimit: 2000,
    license: { fileName: "licenses.md" },
  },
});
