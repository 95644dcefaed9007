// What must be in place before the verifier is loaded.
import { Buffer } from "buffer";
import { config } from "zod";

Object.assign(globalThis, { Buffer });

// The page's policy forbids making code from text.
config({ jitless: true });
