// The API's bodies, as types. Nothing here is loaded when a program runs.
import type { z } from "zod";
import type * as requests from "../core/contract/requests.ts";
import type * as views from "../core/contract/responses.ts";
import type { Role } from "../core/contract/roles.ts";
import type { templatesView } from "../core/contract/templates.ts";
import type { Status } from "../core/record/council.ts";

export type { Role, Status };
export type { Block as ReportBlock } from "../core/wording/document.ts";
export type { TrackGroup, TrackRecord } from "../core/contract/track-record.ts";
export type { DeviceCode, DeviceSession } from "../core/contract/roles.ts";
export type { Spending } from "../core/contract/workspaces.ts";
export type { CheckEvent, SeatEvent } from "../core/contract/responses.ts";

export type CreateRequest = z.input<typeof requests.newCouncilRequest>;
export type ReopenRequest = z.input<typeof requests.reopenRequest>;
export type AnnexRequest = z.input<typeof requests.annexRequest>;
export type EditRequest = z.input<typeof requests.editRequest>;
export type ResumeRequest = z.input<typeof requests.resumeRequest>;
export type EvidenceRequest = z.input<typeof requests.evidenceRequest>;
export type OfferedItem = NonNullable<CreateRequest["evidence"]>[number];
export type Budget = z.input<typeof requests.budgetRequest>;

export type Manifest = views.ManifestView;
export type Listed = z.infer<typeof views.listedView>;
export type Stall = views.StallEvent["stall"];
export type Waiting = views.WaitingEvent["waiting"];
export type Spend = Manifest["spend"];
export type Submission = z.infer<typeof views.submissionView>;
export type Ground = z.infer<typeof views.groundView>;
export type Approval = Manifest["approvals"][number];
export type Change = z.infer<typeof views.changesView>["items"][number];
export type Edit = NonNullable<Change["edits"]>[number];
export type Estimate = z.infer<typeof views.estimateView>;
export type Item = z.infer<typeof views.itemView>;
export type Pack = z.infer<typeof views.packView>;
export type Verification = z.infer<typeof views.verificationView>;
export type Catalog = z.infer<typeof views.catalogView>;
export type Deliveries = z.infer<typeof views.deliveriesView>;
export type Annex = z.infer<typeof views.annexView>;
export type Template = Omit<z.infer<typeof templatesView>["items"][number], "request"> & {
  request: EditRequest;
};
export type Caller = z.infer<typeof views.callerView>;
export type SigningKeys = z.infer<typeof views.keysView>;
export type Problem = z.infer<typeof views.problemSchema>;

export interface Page<T> {
  items: T[];
  next_cursor: string | null;
}

export interface ListQuery {
  status?: Status | Status[];
  reference?: string;
  follows?: string;
  manifest_id?: string;
  q?: string;
  id_prefix?: string;
  archived?: boolean;
  due?: boolean;
  cursor?: string;
  limit?: number;
}

export type CouncilEvent =
  | { type: "revision"; data: Manifest }
  | { type: "seat"; data: views.SeatEvent }
  | { type: "spend"; data: Spend };

/** A file to upload. An item of the request labels it by its name. */
export interface Upload {
  name: string;
  content: Blob;
}
export type Defaults = z.infer<typeof views.defaultsView>;

export type ErasureRequest = z.input<typeof requests.erasureRequest>;
export type Withholding = z.infer<typeof views.withholdingView>;

export interface BundleQuery {
  withhold?: string[];
  reason?: string;
  all_written?: boolean;
  proof?: boolean;
}
