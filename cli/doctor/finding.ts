export interface Finding {
  state: "ok" | "note" | "fault";
  detail: string;
  mend?: string;
}

export const fault = (error: unknown, mend?: string): Finding => ({
  state: "fault",
  detail: (error as Error).message,
  mend,
});
