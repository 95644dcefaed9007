// The pull request that a GitHub workflow runs for, and the little of GitHub's API that judging it takes.
import { readFileSync } from "node:fs";
import { request } from "@octokit/request";
import { z } from "zod";
import { Failure, fileFailure } from "../../core/base/failure.ts";

const eventSchema = z.object({
  pull_request: z.object({
    number: z.int(),
    title: z.string(),
    body: z.string().nullish(),
    base: z.object({ ref: z.string(), sha: z.string() }),
    head: z.object({ sha: z.string() }),
  }),
});

export interface CheckResult {
  conclusion: "success" | "failure" | "action_required";
  details_url?: string;
  output: { title: string; summary: string };
}

function setting(name: string): string {
  const value = process.env[name];
  if (value) return value;
  throw new Failure(
    `${name} is not set. This command is for a GitHub workflow: see docs/teams.md.`,
  );
}

function eventIn(file: string): unknown {
  try {
    return JSON.parse(readFileSync(file, "utf8"));
  } catch (error) {
    throw fileFailure(`read ${file}`, error);
  }
}

const PERMISSIONS =
  " The workflow needs contents: read, pull-requests: write and checks: write, which a fork's does not get.";

function refused(error: Error & { status?: number }): never {
  const advice = error.status === 403 || error.status === 404 ? PERMISSIONS : "";
  throw new Failure(`A request to GitHub failed: ${error.message}.${advice}`);
}

const PAGE = 100;

export class PullRequest {
  readonly repository = setting("GITHUB_REPOSITORY");
  readonly event: z.infer<typeof eventSchema>["pull_request"];
  readonly #repo: { owner: string; repo: string };
  readonly #request = request.defaults({
    baseUrl: setting("GITHUB_API_URL"),
    headers: { authorization: `Bearer ${setting("GITHUB_TOKEN")}` },
  });

  constructor() {
    const { data } = eventSchema.safeParse(eventIn(setting("GITHUB_EVENT_PATH")));
    if (!data)
      throw new Failure("The workflow's event has no pull request. Run it on pull_request.");
    const [owner = "", repo = ""] = this.repository.split("/");
    [this.event, this.#repo] = [data.pull_request, { owner, repo }];
  }

  /** Of the commit that the workflow runs for, whatever was pushed since. */
  async diff(): Promise<string> {
    const { base, head } = this.event;
    const { data } = await this.#request("GET /repos/{owner}/{repo}/compare/{basehead}", {
      ...this.#repo,
      basehead: `${base.sha}...${head.sha}`,
      mediaType: { format: "diff" },
    }).catch(refused);
    return data as unknown as string;
  }

  /** Gives what ends the check. */
  async beginCheck(name: string): Promise<(result: CheckResult) => Promise<unknown>> {
    const { data } = await this.#request("POST /repos/{owner}/{repo}/check-runs", {
      ...this.#repo,
      name,
      head_sha: this.event.head.sha,
      status: "in_progress",
    }).catch(refused);
    return (result) =>
      this.#request("PATCH /repos/{owner}/{repo}/check-runs/{check_run_id}", {
        ...this.#repo,
        check_run_id: data.id,
        status: "completed",
        ...result,
      }).catch(refused);
  }

  /** Only a bot's counts, since anyone can type the mark. */
  async #commentWith(mark: string): Promise<number | null> {
    for (let page = 1; ; page++) {
      const { data } = await this.#request(
        "GET /repos/{owner}/{repo}/issues/{issue_number}/comments",
        {
          ...this.#repo,
          issue_number: this.event.number,
          per_page: PAGE,
          page,
        },
      ).catch(refused);
      const own = data.find(({ user, body }) => user?.type === "Bot" && body?.startsWith(mark));
      if (own || data.length < PAGE) return own ? Number(own.id) : null;
    }
  }

  /** Writes the one comment that begins with `mark`, unless a later commit has the right to it. */
  async comment(mark: string, text: string): Promise<void> {
    const { number, head } = this.event;
    const { data: now } = await this.#request("GET /repos/{owner}/{repo}/pulls/{pull_number}", {
      ...this.#repo,
      pull_number: number,
    }).catch(refused);
    if (now.head.sha !== head.sha) return;
    const [comment_id, body] = [await this.#commentWith(mark), `${mark}\n\n${text}`];
    await (
      comment_id === null
        ? this.#request("POST /repos/{owner}/{repo}/issues/{issue_number}/comments", {
            ...this.#repo,
            issue_number: number,
            body,
          })
        : this.#request("PATCH /repos/{owner}/{repo}/issues/comments/{comment_id}", {
            ...this.#repo,
            comment_id,
            body,
          })
    ).catch(refused);
  }
}
