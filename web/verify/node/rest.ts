// As much of node:util, node:timers/promises and node:module as the verifier uses.
import { countTokens } from "gpt-tokenizer/encoding/cl100k_base";

export { deepEqual as isDeepStrictEqual } from "fast-equals";

/** A timer would be slowed to one a second in a hidden tab. */
export const setImmediate = <T>(value: T): Promise<T> =>
  new Promise((resolve) => {
    const { port1, port2 } = new MessageChannel();
    port1.onmessage = () => {
      port1.close();
      resolve(value);
    };
    port2.postMessage(null);
  });

/** The tokenizer is all that is ever required. */
export const createRequire = () => () => ({ countTokens });
