// One peer, in a process that can be killed. Their packages are no dependency, so the little that is used is typed here.
import { createRequire } from "node:module";
import { join } from "node:path";
import { caseFor, QUESTION, type Ending, type Job } from "./workload.ts";

export interface Setup {
  peer: keyof typeof PEERS;
  installed: string;
  folder: string;
  modelUrl: string;
  /** For every seat of llm-council. */
  model?: string;
  /** Council's own requests, by stage: the panel, five analyses, five critiques and the ruling. */
  stages: object[][];
}

type Run = (job: Job) => Promise<Ending>;

interface Graph {
  addNode: (name: string, node: () => Promise<object>, options: object) => Graph;
  addEdge: (from: string | string[], to: string) => Graph;
  compile: (options: object) => {
    invoke: (input: object | null, config: object) => Promise<{ replies: unknown[] }>;
    getState: (config: object) => Promise<{ createdAt?: string }>;
  };
}

interface Packages {
  "@langchain/langgraph": {
    START: string;
    Annotation: ((channel?: object) => unknown) & { Root: (channels: object) => unknown };
    StateGraph: new (state: unknown) => Graph;
  };
  "@langchain/langgraph-checkpoint-sqlite": {
    SqliteSaver: { fromConnString: (file: string) => unknown };
  };
  "llm-council": {
    LLMCouncil: new (config: object) => {
      run: (query: string) => Promise<{
        stage1: unknown[] | null;
        stage2: { rankings: unknown[] } | null;
        stage3: object | null;
      }>;
    };
  };
}

const load = <Name extends keyof Packages>({ installed }: Setup, name: Name): Packages[Name] =>
  createRequire(join(installed, "package.json"))(name) as Packages[Name];

async function call({ modelUrl }: Setup, body: object): Promise<unknown> {
  const response = await fetch(`${modelUrl}/chat/completions`, {
    method: "POST",
    headers: { "content-type": "application/json" },
    body: JSON.stringify(body),
  });
  const { choices } = (await response.json()) as { choices?: [{ message: { content: string } }] };
  if (!choices) throw new Error(`The model answered ${response.status}`);
  return JSON.parse(choices[0].message.content);
}

const bare =
  (setup: Setup): Run =>
  async () => {
    for (const stage of setup.stages) await Promise.all(stage.map((body) => call(setup, body)));
    return "full";
  };

/** As many tries as Council makes, with the same waits. */
const retryPolicy = {
  maxAttempts: 10,
  initialInterval: 500,
  maxInterval: 30_000,
  jitter: false,
  logWarning: false,
};

function langGraph(setup: Setup): Run {
  const { Annotation, START, StateGraph } = load(setup, "@langchain/langgraph");
  const { SqliteSaver } = load(setup, "@langchain/langgraph-checkpoint-sqlite");
  const replies = Annotation({
    reducer: (earlier: unknown[], later: unknown[]) => [...earlier, ...later],
    default: () => [],
  });
  const graph = new StateGraph(
    Annotation.Root({ question: Annotation(), evidence: Annotation(), replies }),
  );
  let before: string | string[] = START;
  for (const [depth, stage] of setup.stages.entries()) {
    const names = stage.map((_, seat) => `step-${depth}-${seat}`);
    for (const [seat, body] of stage.entries()) {
      const name = names[seat] ?? "";
      graph.addNode(name, async () => ({ replies: [await call(setup, body)] }), { retryPolicy });
      graph.addEdge(before, name);
    }
    before = names;
  }
  const checkpointer = SqliteSaver.fromConnString(join(setup.folder, "checkpoints.db"));
  const compiled = graph.compile({ checkpointer });
  return async ({ id, isRepeat }) => {
    const config = { configurable: { thread_id: id }, durability: "sync" };
    const isBegun = isRepeat && (await compiled.getState(config)).createdAt;
    const state = await compiled.invoke(
      isBegun ? null : { question: QUESTION, evidence: caseFor(id) },
      config,
    );
    return state.replies.length === setup.stages.flat().length ? "full" : "partial";
  };
}

function llmCouncil(setup: Setup): Run {
  const models = ["a", "b", "c", "d", "e"].map((name) => setup.model ?? name);
  const council = new (load(setup, "llm-council").LLMCouncil)({
    provider: "openrouter",
    apiKey: "none",
    baseUrl: setup.modelUrl,
    models,
    chairmanModel: models[0],
  });
  return async ({ id }) => {
    const { stage1, stage2, stage3 } = await council.run(`${QUESTION}\n\n${caseFor(id)}`);
    if (!stage3) return "none";
    return [stage1, stage2?.rankings].every((one) => one?.length === models.length)
      ? "full"
      : "partial";
  };
}

const PEERS = { "Promise.all": bare, LangGraph: langGraph, "llm-council": llmCouncil };

process.on("disconnect", () => process.exit());
process.once("message", (setup: Setup) => {
  const run = PEERS[setup.peer](setup);
  process.on("message", (job: Job) => {
    void run(job)
      .catch((): Ending => "none")
      .then((ending) => process.send?.({ id: job.id, ending }));
  });
  process.send?.({ id: "ready" });
});
