// Loaded ahead of a Council process, which it kills in the window that CRASH_AT names. The product has no such hooks.
import { Workflows } from "../../dist/api/workflows.js";
import { Journal } from "../../dist/ledger/journal.js";
import { Ledger } from "../../dist/ledger/ledger.js";
import { Transaction } from "../../dist/ledger/transaction.js";
import { BlockStore } from "../../dist/ledger/block-store.js";

const reach = (window) => window === process.env.CRASH_AT && process.kill(process.pid, "SIGKILL");

function wrap({ prototype }, name, wrapper) {
  const method = prototype[name];
  prototype[name] = function (...args) {
    return wrapper(() => method.apply(this, args), ...args);
  };
}

// The synthesis is a call with no other beside it, so each window is that of exactly one call.
const isLast = ({ turn }) => turn === "synthesis-1";

/** The window that opens once the transaction under way is committed. */
let onCommit;

wrap(Journal, "open", async (open, _council, call) => {
  await open();
  if (isLast(call)) onCommit = "after the reservation";
});
wrap(Journal, "settle", (settle, _council, call) => {
  if (isLast(call)) reach("after the reply");
  return settle();
});
wrap(Transaction, "commit", async (commit) => {
  const manifest = await commit();
  if (manifest.status === "complete") {
    reach("before the commit");
    onCommit = "after the commit";
  }
  return manifest;
});
wrap(Ledger, "transact", async (transact) => {
  const result = await transact();
  if (onCommit) reach(onCommit);
  return result;
});
wrap(Workflows, "start", (start) => {
  reach("before the workflow starts");
  return start();
});
wrap(Workflows, "wake", (wake) => {
  reach("before the workflow is told");
  return wake();
});
let [isErasing, hasDeleted] = [false, false];
wrap(Transaction, "erase", (erase) => {
  isErasing = true;
  return erase();
});
wrap(BlockStore, "delete", async (remove) => {
  await remove();
  if (!isErasing) return;
  reach("with the blocks deleted");
  hasDeleted = true;
});
wrap(Ledger, "forgetErased", (forget) => {
  if (hasDeleted) reach("before the file is rewritten");
  return forget();
});
