// One kind of damage for each finding that both verifiers know. Each needs a council of four revisions or more.
import { generateKeyPairSync } from "node:crypto";
import * as dagCbor from "@ipld/dag-cbor";
import fc from "fast-check";
import { cidOf, forge, readCar, signed, writeCar } from "./forge.ts";

const stranger = () => generateKeyPairSync("ed25519").privateKey;

const withBlocks = (change) => (bundle) => {
  const { root, blocks } = readCar(bundle);
  return writeCar({ root, blocks: change(blocks) });
};

const forged = (edits) => (bundle, secret) => forge(bundle, secret, edits);

export const atRevision = (revision, change) => ({
  manifest: (manifest, tools) => manifest.revision === revision && change(manifest, tools),
});

/** Signs the chain as it has become, so that the damage is in the manifests alone. */
const signedAfresh = {
  root(root, { get, put, sign }) {
    root.receipts = [];
    for (let id = root.head; id; id = get(id).parent_manifest_id) {
      const { council_id, revision } = get(id);
      root.receipts.unshift(
        put(sign({ format: "council-receipt/1", council_id, revision, manifest_id: id })),
      );
    }
  },
};

const flipByte = withBlocks((all) =>
  all.with(2, { ...all[2], bytes: all[2].bytes.with(3, all[2].bytes[3] ^ 1) }),
);

const HUGE = Buffer.from([0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0x0f]);

export const DAMAGE = [
  ["cut-short", "bundle_format", (bundle) => bundle.subarray(0, -5)],
  [
    "huge-section",
    "bundle_format",
    (bundle) => Buffer.concat([bundle, HUGE, readCar(bundle).root.bytes]),
  ],
  ["huge-header", "bundle_format", (bundle) => Buffer.concat([HUGE, bundle.subarray(1)])],
  [
    "stowaway",
    "bundle_format",
    withBlocks((all) => [...all, { cid: cidOf(0x55, Buffer.from("x")), bytes: Buffer.from("x") }]),
  ],
  ["blocks-reversed", "bundle_format", withBlocks((all) => all.toReversed())],
  ["block-dropped", "block_missing", withBlocks((all) => all.slice(0, -1))],
  ["byte-flipped", "block_hash", flipByte],
  [
    "keys-unsorted",
    "block_form",
    forged({
      brief(brief) {
        const entries = Object.entries(brief).toReversed().flat();
        return Buffer.concat([
          Buffer.from([0xa0 + entries.length / 2]),
          ...entries.map(dagCbor.encode),
        ]);
      },
    }),
  ],
  [
    "nested-too-deep",
    "block_form",
    forged({
      brief: (brief) => void (brief.options = JSON.parse("[".repeat(100) + "]".repeat(100))),
    }),
  ],
  ["field-added", "block_schema", forged(atRevision(2, (manifest) => (manifest.blessed = true)))],
  [
    "field-mistyped",
    "block_schema",
    forged({ receipt: (receipt) => void (receipt.revision = String(receipt.revision)) }),
  ],
  [
    "revision-skipped",
    "chain_broken",
    forged({
      ...atRevision(
        3,
        (manifest, { get }) =>
          (manifest.parent_manifest_id = get(manifest.parent_manifest_id).parent_manifest_id),
      ),
      ...signedAfresh,
    }),
  ],
  [
    "other-council",
    "chain_broken",
    forged({ ...atRevision(1, (manifest) => (manifest.council_id = "other")), ...signedAfresh }),
  ],
  [
    "revisions-swapped",
    "chain_reordered",
    forged({
      manifest: (manifest) =>
        (manifest.revision = { 2: 3, 3: 2 }[manifest.revision] ?? manifest.revision),
      ...signedAfresh,
    }),
  ],
  ["receipts-swapped", "chain_reordered", forged({ root: (root) => root.receipts.reverse() })],
  [
    "two-heads-signed",
    "chain_forked",
    forged({
      root(root, { get, put, sign }) {
        const twin = put({ ...get(root.head), created_at: 1 });
        root.receipts.push(put(sign({ ...get(root.receipts.at(-1)), manifest_id: twin })));
      },
    }),
  ],
  [
    "never-a-draft",
    "illegal_transition",
    forged(atRevision(1, (manifest) => (manifest.status = "in_progress"))),
  ],
  [
    "blocker-on-a-draft",
    "broken_invariant",
    forged(
      atRevision(
        1,
        (manifest, { put }) => (manifest.blocker = put({ kind: "paused", message: "Paused." })),
      ),
    ),
  ],
  [
    "format-changed",
    "broken_invariant",
    forged(
      atRevision(1, (manifest, { get, put }) => {
        const {
          effort: _a,
          effort_by: _b,
          claims_per_check: _c,
          date: _d,
          reading: _r,
          ...setup
        } = get(manifest.setup);
        const { checker: _e, pinned, ...models } = get(manifest.models);
        manifest.setup = put(setup);
        manifest.models = put({
          ...models,
          pinned: pinned.map(
            ({
              small: _f,
              cache: _g,
              reasoning_effort: _h,
              dialect: { cache_marks: _i, ...dialect },
              ...model
            }) => ({ ...model, dialect }),
          ),
        });
        manifest.format = "council-manifest/1";
        delete manifest.workspace;
        for (const field of [
          "acts",
          "earlier_councils",
          "checks",
          "readings",
          "removed",
          "skips",
          "cache",
        ])
          delete manifest[field];
      }),
    ),
  ],
  [
    "workspace-changed",
    "broken_invariant",
    forged(atRevision(1, (manifest) => (manifest.workspace = "other"))),
  ],
  ["act-added", "block_schema", forged(atRevision(2, ({ acts }) => acts.push("a comment")))],
  [
    "format-unnamed",
    "block_schema",
    forged({ manifest: (manifest) => (manifest.format = "council-manifest/two") }),
  ],
  [
    "newer-parent",
    "block_schema",
    forged(atRevision(1, (manifest) => (manifest.format = "council-manifest/99"))),
  ],
  [
    "signature-wrong",
    "receipt_bad",
    forged({ receipt: (receipt) => receipt.revision === 2 && receipt.signature.reverse().length }),
  ],
  ["receipt-left-out", "receipt_missing", forged({ root: (root) => root.receipts.splice(1, 1) })],
  [
    "signed-by-a-stranger",
    "receipt_untrusted",
    forged({
      receipt: (receipt) =>
        receipt.revision === 2 && Object.assign(receipt, signed(receipt, stranger())),
    }),
  ],
];

const newer = (kind) => (block) =>
  void Object.assign(block, { format: `council-${kind}/99`, later: true });
const newerBundle = forged({ root: newer("bundle") });

/** What a later release might write, and the findings on it. With none, it is intact. */
export const NEWER = [
  ["newer-manifest", [], forged({ manifest: newer("manifest") })],
  ["newer-receipt", [], forged({ receipt: newer("receipt") })],
  ["newer-bundle", [], (...given) => withBlocks((all) => all.slice(0, -1))(newerBundle(...given))],
  [
    "newer-manifest-by-a-stranger",
    ["receipt_untrusted"],
    (bundle) => forge(bundle, stranger(), { manifest: newer("manifest") }),
  ],
  [
    "newer-manifest-unsigned",
    ["receipt_missing"],
    forged({ manifest: newer("manifest"), root: (root) => root.receipts.pop() }),
  ],
  [
    "newer-bundle-by-a-stranger",
    ["receipt_untrusted"],
    (bundle) => forge(bundle, stranger(), { root: newer("bundle") }),
  ],
  [
    "newer-receipt-beside-a-stranger",
    ["receipt_untrusted"],
    (bundle) =>
      forge(bundle, stranger(), {
        root: ({ receipts }, { put }) => receipts.push(put({ format: "council-receipt/99" })),
      }),
  ],
  [
    "newer-head-in-a-raw-block",
    ["block_schema"],
    forged({
      root: (root, { text }) =>
        void (root.head = text(dagCbor.encode({ format: "council-manifest/99" }))),
    }),
  ],
  [
    "newer-bundle-not-canonical",
    ["block_form"],
    forged({
      root: (root) =>
        Buffer.concat([
          Buffer.from([0xa2]),
          ...["format", `${root.format}9`, "a", 1].map(dagCbor.encode),
        ]),
    }),
  ],
  ["newer-bundle-altered", ["block_hash"], (...given) => flipByte(newerBundle(...given))],
];

/** Seeded blind damage: flipped bits, dropped blocks, cuts, and huge lengths written over anything. */
export function blindDamage(bundle, count) {
  const { root, blocks } = readCar(bundle);
  // Half of it falls where the framing is, which is a small share of the bytes.
  const starts = [0, ...blocks.map(({ bytes }) => bytes.byteOffset - bundle.byteOffset - 38)];
  const place = fc.oneof(
    fc.nat(bundle.length - 1),
    fc.tuple(fc.constantFrom(...starts), fc.nat(7)).map(([start, offset]) => start + offset),
    fc.nat(60),
  );
  const lengths = fc.constantFrom(
    HUGE,
    Buffer.from([0]),
    Buffer.from([0x9b, ...HUGE]),
    Buffer.alloc(12, 0xff),
    Buffer.alloc(5000, 0x81),
  );
  const damaged = fc.oneof(
    fc
      .tuple(place, fc.nat(7))
      .map(([at, bit]) => Buffer.from(bundle).fill(bundle[at] ^ (1 << bit), at, at + 1)),
    fc.nat(blocks.length - 1).map((at) => writeCar({ root, blocks: blocks.toSpliced(at, 1) })),
    place.map((at) => bundle.subarray(0, at)),
    fc
      .tuple(place, lengths)
      .map(([at, length]) => Buffer.concat([bundle.subarray(0, at), length, bundle.subarray(at)])),
  );
  return fc.sample(damaged, { seed: Number(process.env.SEED ?? 20_265), numRuns: count });
}

const inEntry = (number, edit) =>
  forged({ entry: (entry, tools) => entry.number === number && edit(entry, tools) });
const signedAgain =
  (fields) =>
  (entry, { sign }) =>
    Object.assign(entry, sign({ ...entry, ...fields }));

/** For a bundle whose annex has an outcome, a review, a note and a successor, in that order. */
export const ANNEX_DAMAGE = [
  ["outcome-changed", "receipt_bad", inEntry(1, (entry) => (entry.result = "right"))],
  ["entry-of-another", "receipt_bad", inEntry(2, signedAgain({ council_id: "another" }))],
  ["entry-dropped", "annex_broken", forged({ root: ({ annex }) => annex.splice(1, 1) })],
  ["entries-swapped", "annex_broken", forged({ root: ({ annex }) => annex.push(annex.shift()) })],
  [
    "second-successor",
    "annex_broken",
    inEntry(3, signedAgain({ kind: "superseded", by: "another", by_manifest_id: "" })),
  ],
  ["entry-unknown", "block_schema", inEntry(3, signedAgain({ kind: "rumour" }))],
];

const inStatement = (change) => forged({ statement: change });
const restated = (change) =>
  inStatement((statement, tools) => {
    change(statement, tools);
    Object.assign(statement, tools.sign(statement));
  });

/** Each needs a bundle that withholds an item. */
export const WITHHELD_DAMAGE = [
  ["statement-dropped", "block_missing", forged({ root: (root) => void (root.withheld = []) })],
  ["gap-undeclared", "block_missing", restated((statement) => void (statement.blocks = []))],
  ["item-misnamed", "statement_false", restated((statement) => void (statement.items = ["E1"]))],
  ["item-unknown", "statement_false", restated(({ items }) => void items.push("E9"))],
  ["reason-changed", "receipt_bad", inStatement((statement) => void (statement.note = "None"))],
  [
    "statement-of-another-head",
    "receipt_bad",
    restated((statement, { get }) => (statement.head = get(statement.head).parent_manifest_id)),
  ],
  [
    "statement-by-a-stranger",
    "receipt_untrusted",
    inStatement((statement) => void Object.assign(statement, signed(statement, stranger()))),
  ],
  [
    "revision-withheld",
    "block_missing",
    restated(({ blocks, head }, { get }) => blocks.push(String(get(head).parent_manifest_id))),
  ],
  [
    "approval-withheld",
    "block_missing",
    restated(({ blocks, head }, { get }) => blocks.push(String(get(head).cause))),
  ],
];

const inProof = (change) => forged({ proof: (proof) => void change(proof) });

/** Each needs a bundle with a proof. */
export const PROOF_DAMAGE = [
  ["path-altered", "proof_bad", inProof(({ path }) => (path[0] = path[0].with(0, path[0][0] ^ 1)))],
  ["index-altered", "proof_bad", inProof((proof) => proof.index--)],
  [
    "origin-altered",
    "proof_bad",
    inProof((proof) => (proof.checkpoint = proof.checkpoint.replaceAll("council/", "another/"))),
  ],
];
