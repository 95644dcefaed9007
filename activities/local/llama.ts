// A chat model on node-llama-cpp. The package is no dependency, so the little that is used is typed here.
import { availableParallelism } from "node:os";
import pLimit from "p-limit";
import { hash } from "../../core/base/seeded.ts";
import type { FullSchema } from "../../core/engine/turn/wire.ts";
import type { Message } from "../../core/record/call.ts";
import { BadChatRequest, type ChatModel } from "../chat-server.ts";
import type { Job } from "./start.ts";
import { weightsName } from "./weights.ts";

interface Meter {
  usedInputTokens: number;
  usedOutputTokens: number;
}

interface Sequence {
  tokenMeter: { getState: () => Meter };
}

interface Model {
  tokenizer: unknown;
  createContext: (options: object) => Promise<{ getSequence: () => Sequence }>;
}

interface ChatWrapper {
  generateContextState: (options: object) => {
    contextText: { tokenize: (tokenizer: unknown) => unknown[] };
  };
}

export interface Runtime {
  getLlama: (options: object) => Promise<{
    gpu: string | false;
    cpuMathCores: number;
    maxThreads: number;
    loadModel: (options: object) => Promise<Model>;
    createGrammarForJsonSchema: (schema: object) => Promise<unknown>;
  }>;
  resolveChatWrapper: (model: Model, options: object) => ChatWrapper;
  LlamaChat: new (options: object) => {
    generateResponse: (
      history: object[],
      options: object,
    ) => Promise<{ response: string; metadata: { stopReason: string } }>;
  };
  createModelDownloader: (options: object) => Promise<{ download: () => Promise<string> }>;
}

/** Low enough to keep a small model on the evidence, and high enough for a repair to differ. */
const TEMPERATURE = 0.3;

/** Every list gets a bound: without one a small model may never end it. */
function grammarSchema(schema: FullSchema): object {
  if (schema.anyOf) return { oneOf: schema.anyOf.map(grammarSchema) };
  if (schema.enum) return { enum: schema.enum };
  if (schema.items) {
    const { minItems = 0, maxItems = 10 } = schema;
    return { type: "array", items: grammarSchema(schema.items), minItems, maxItems };
  }
  if (!schema.properties) return { type: schema.type };
  const fields = Object.entries(schema.properties).map(([name, field]) => [
    name,
    grammarSchema(field),
  ]);
  return { type: "object", properties: Object.fromEntries(fields) };
}

const historyOf = (messages: Message[]): object[] => [
  ...messages.map(({ role, content }) =>
    role === "assistant" ? { type: "model", response: [content] } : { type: role, text: content },
  ),
  { type: "model", response: [] },
];

export async function loadModel(
  runtime: Runtime,
  { file, contextTokens }: Job,
): Promise<ChatModel> {
  const llama = await runtime.getLlama({ build: "never", logLevel: "error" });
  // Its default is at least four, and llama.cpp crawls when its threads outnumber the cores.
  llama.maxThreads = Math.min(llama.cpuMathCores, availableParallelism());
  const model = await llama.loadModel({ modelPath: file });
  // With no GPU, flash attention makes a reply to a long request slower.
  const options = { contextSize: contextTokens, ...(!llama.gpu && { flashAttention: false }) };
  // One sequence, so that each call reuses the brief and the evidence that the last one read.
  const sequence = (await model.createContext(options)).getSequence();
  const chatWrapper = runtime.resolveChatWrapper(model, {
    customWrapperSettings: {
      jinjaTemplate: { reasoning: false },
      qwen: { thoughts: "discourage" },
      gemma4: { reasoning: false },
    },
  });
  const chat = new runtime.LlamaChat({ contextSequence: sequence, chatWrapper });
  const inTurn = pLimit(1);

  return ({ messages, schema, outputCap }, signal) =>
    inTurn(async () => {
      const chatHistory = historyOf(messages);
      const { contextText } = chatWrapper.generateContextState({ chatHistory });
      const input = contextText.tokenize(model.tokenizer).length;
      // Near the end of its context the runtime would drop the start of the prompt, in silence.
      const room = contextTokens - input - 16;
      if (room < 64) {
        throw new BadChatRequest(
          `The request has ${input} tokens, and the context size is ${contextTokens}. Raise COUNCIL_LOCAL_CONTEXT.`,
        );
      }
      const before = sequence.tokenMeter.getState();
      const { response, metadata } = await chat.generateResponse(chatHistory, {
        signal,
        grammar: schema ? await llama.createGrammarForJsonSchema(grammarSchema(schema)) : undefined,
        maxTokens: Math.min(outputCap ?? room, room),
        temperature: TEMPERATURE,
        seed: hash(JSON.stringify(messages)),
        repeatPenalty: false,
        contextShift: { size: 1 },
      });
      const now = sequence.tokenMeter.getState();
      const cached = Math.max(0, input - (now.usedInputTokens - before.usedInputTokens));
      return {
        model: weightsName(file),
        content: response,
        truncated: metadata.stopReason === "maxTokens",
        usage: { input, cached, output: now.usedOutputTokens - before.usedOutputTokens },
      };
    });
}
