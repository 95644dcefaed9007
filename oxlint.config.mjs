// The linter's rules, and the direction of imports. docs/architecture.md describes each folder.

/** Each top-level folder, and the others that it may import. */
const FOLDERS = {
  core: [],
  ledger: ["core"],
  readers: ["core"],
  client: ["core"],
  workflows: ["core"],
  activities: ["core", "ledger", "workflows"],
  worker: ["core", "ledger", "workflows", "activities"],
  api: ["core", "ledger", "readers", "client", "workflows"],
  service: ["core", "ledger", "activities", "worker", "api"],
  eval: ["core", "client"],
  web: ["core", "client"],
  cli: ["core", "ledger", "client", "activities", "api", "service", "eval"],
};

/** The folders of core/. Each may import those before it. */
const CORE = [
  "base",
  "evidence",
  "claims",
  "record",
  "wording",
  "protocols",
  "released",
  "engine",
  "audit",
  "contract",
  "commands",
  "reports",
];

/** @param {string[]} folders */
const importsOf = (folders) => `^(\\.\\./)+(${folders.join("|")})/`;

/**
 * @param {keyof typeof FOLDERS} folder
 * @param {string[]} more
 */
function direction(folder, ...more) {
  const allowed = [...FOLDERS[folder], ...more];
  const barred = Object.keys(FOLDERS).filter((one) => one !== folder && !allowed.includes(one));
  return {
    regex: importsOf([...barred, "bench", "examples", "test"]),
    message: `${folder}/ may import only: ${allowed.join(", ") || "itself"}.`,
  };
}

/**
 * A later override replaces an earlier one's patterns, so each lists all that hold for its files.
 * @param {string} files
 * @param {object[]} patterns
 */
const restricted = (files, ...patterns) => ({
  files: [files],
  rules: { "no-restricted-imports": ["error", { patterns }] },
});

const NO_IO = {
  regex: "^(node:(fs|net|http|child_process|crypto|os|worker_threads)|@temporalio/)",
  message: "Core does no I/O.",
};
const IN_A_BROWSER = { regex: "^node:", message: "This runs in a browser." };
const IN_THE_SANDBOX = {
  regex: importsOf(["core"]),
  allowTypeImports: true,
  message: "The sandbox takes only types from core.",
};

export default {
  plugins: ["typescript", "unicorn", "oxc", "import", "vitest"],
  categories: { correctness: "error" },
  rules: {
    eqeqeq: "error",
    "import/no-cycle": ["error", { ignoreTypes: false }],
    "typescript/no-explicit-any": "error",
    "typescript/no-non-null-assertion": "error",
    "typescript/no-misused-promises": "error",
    "typescript/switch-exhaustiveness-check": [
      "error",
      { considerDefaultExhaustiveForUnions: true },
    ],
    "no-unused-vars": ["error", { ignoreRestSiblings: true }],
    "vitest/valid-expect": ["error", { maxArgs: 2 }],
    "vitest/expect-expect": ["error", { assertFunctionNames: ["expect", "expect*"] }],
  },
  overrides: [
    ...Object.keys(FOLDERS).map((folder) => restricted(`${folder}/**`, direction(folder))),
    ...CORE.map((folder, at) =>
      restricted(`core/${folder}/**`, direction("core"), NO_IO, {
        regex: importsOf(CORE.slice(at + 1)),
        message: `In core/, imports run one way: ${CORE.toReversed().join(" > ")}.`,
      }),
    ),
    restricted("workflows/**", direction("workflows"), IN_THE_SANDBOX),
    restricted("web/**", direction("web"), IN_A_BROWSER),
    restricted("web/verify/check.ts", direction("web", "ledger"), IN_A_BROWSER),
    restricted("client/**", direction("client"), IN_A_BROWSER),
    restricted("client/files/**", direction("client")),
    {
      files: ["test/**"],
      rules: {
        "no-restricted-properties": [
          "error",
          {
            object: "expect",
            property: "poll",
            message: "It fails at random in concurrent tests. Use expectSoon.",
          },
        ],
      },
    },
    {
      files: ["core/**"],
      rules: {
        "no-restricted-properties": [
          "error",
          { object: "Date", property: "now", message: "Core has no clock." },
          { object: "Math", property: "random", message: "Core is deterministic." },
        ],
      },
    },
  ],
};
