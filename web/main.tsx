import { render } from "preact";
import { Router } from "wouter-preact";
import { App } from "./app.tsx";
import { releaseOldFiles } from "./forms/files.ts";
import { BASE } from "./place.ts";
import "./styles/base.css";
import "./styles/controls.css";
import "./styles/pages.css";
import "./styles/council.css";

// A file that misses its drop zone would otherwise replace the page, and the form on it.
for (const type of ["dragover", "drop"] as const) {
  addEventListener(type, (event) => {
    if (event.dataTransfer?.types.includes("Files")) event.preventDefault();
  });
}

// The first click of two may have put another control under the pointer.
let clicked: Element | null = null;
addEventListener(
  "click",
  (event) => {
    const control = (event.target as Element).closest("a, button");
    if (event.detail < 2) clicked = control;
    if (!control || control === clicked) return;
    event.preventDefault();
    event.stopPropagation();
  },
  { capture: true },
);

releaseOldFiles();
render(
  <Router base={BASE}>
    <App />
  </Router>,
  document.getElementById("app") ?? document.body,
);
