import { evidence } from "./evidence/index.ts";
import { fourVoice } from "./four-voice/index.ts";
import { majority } from "./majority.ts";
import { oneClaim } from "./one-claim.ts";
import { panel } from "./panel/index.ts";
import type { Protocol } from "./protocol.ts";
import { vote } from "./vote/index.ts";

export const PROTOCOLS: Protocol[] = [evidence, panel, vote, fourVoice, majority, oneClaim];
