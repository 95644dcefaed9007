export const FINDINGS = [
  "bundle_format",
  "block_missing",
  "block_hash",
  "block_form",
  "block_schema",
  "chain_broken",
  "chain_reordered",
  "chain_forked",
  "illegal_transition",
  "broken_invariant",
  "receipt_bad",
  "receipt_missing",
  "receipt_untrusted",
  "wrong_head",
  "annex_broken",
  "proof_bad",
  "unwitnessed",
  "statement_false",
  "item_differs",
  // A store, against its log.
  "log_differs",
  // The process.
  "pack_differs",
  "blindness_broken",
  "submission_differs",
  "citation_unresolved",
  "panel_partial",
  "ruling_differs",
  "approval_mismatch",
  "comment_differs",
  "spend_differs",
  "over_budget",
] as const;

export interface Finding {
  finding: (typeof FINDINGS)[number];
  detail: string;
}

export const found = (finding: Finding["finding"], detail: string): Finding => ({
  finding,
  detail,
});

export const foundIf = (fails: boolean, finding: Finding["finding"], detail: string): Finding[] =>
  fails ? [found(finding, detail)] : [];
