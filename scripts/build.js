// The steps of the build. Those that need nothing of each other run side by side.
import { spawn } from "node:child_process";

for (const command of [
  "node scripts/compile.js && node dist/worker/build-bundle.js && node dist/readers/pdf/copy-cmaps.js",
  "tsc -p client",
  "vite build web",
]) {
  spawn(command, { shell: true, stdio: "inherit" }).on("exit", (code) => {
    if (code !== 0) process.exitCode = 1;
  });
}
