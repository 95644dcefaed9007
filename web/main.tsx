import { render } from "preact";
import { App } from "./app.tsx";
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

render(<App />, document.getElementById("app") ?? document.body);
