import { join } from "node:path";
import { scratchFolder } from "../support/files.ts";
import { storeSuite } from "../support/store-suite.ts";

await storeSuite(() => join(scratchFolder(), "ledger.db"));
