// As much of GitHub's REST API as the action uses, on loopback, for one pull request.
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { onTestFinished } from "vitest";
import { parse } from "yaml";
import { launch, ROOT } from "./command.ts";
import { scratchFolder } from "./files.ts";

const ACTION = parse(readFileSync(join(ROOT, "action.yml"), "utf8"));
const TOKEN = "ghs_test";

let pulls = 0;

export async function startGitHub(fields) {
  const pull = {
    number: ++pulls,
    base: { ref: "main", sha: "b".repeat(40) },
    head: { sha: "1".repeat(40) },
    ...fields,
  };
  const github = { pull, comments: [], checks: [], mayWrite: true };
  const added = (list, one) => [201, list[list.push({ id: list.length + 1, ...one }) - 1]];
  const changed = (list, id, body) => [200, Object.assign(list[id - 1], body)];
  const routes = {
    "GET /compare/b{40}\\.\\.\\.(\\w+)": (sha, { headers }) => [
      200,
      headers.accept.includes("diff")
        ? `--- a/app.ts\n+++ b/app.ts\n@@ -1 +1 @@\n-retries = 1\n+retries = 3 // ${sha}\n`
        : {},
    ],
    [`GET /pulls/(${pull.number})`]: () => [200, pull],
    [`GET /issues/(${pull.number})/comments`]: (_, { query }) => {
      const [size, page] = [Number(query.get("per_page") ?? 30), Number(query.get("page") ?? 1)];
      return [200, github.comments.slice(size * (page - 1), size * page)];
    },
    [`POST /issues/(${pull.number})/comments`]: (_, { body }) =>
      added(github.comments, { ...body, user: { type: "Bot" } }),
    "PATCH /issues/comments/(\\d+)": (id, { body }) => changed(github.comments, id, body),
    "POST /check-runs()": (_, { body }) => added(github.checks, body),
    "PATCH /check-runs/(\\d+)": (id, { body }) => changed(github.checks, id, body),
  };

  function answer({ method, url, headers }, sent) {
    const { pathname, searchParams: query } = new URL(url, "http://github");
    if (headers.authorization !== `Bearer ${TOKEN}`) return [401, { message: "Bad credentials" }];
    if (method !== "GET" && !github.mayWrite)
      return [403, { message: "Resource not accessible by integration" }];
    for (const [route, handle] of Object.entries(routes)) {
      const found = new RegExp(`^${route.replace(" ", " /repos/acme/shop")}$`).exec(
        `${method} ${pathname}`,
      );
      if (found) return handle(found[1], { headers, query, body: sent && JSON.parse(sent) });
    }
    return [404, { message: "Not Found" }];
  }
  const server = createServer((request, response) => {
    void text(request).then((sent) => {
      const [status, body] = answer(request, sent);
      const isDiff = typeof body === "string";
      const type = isDiff ? "application/vnd.github.v3.diff" : "application/json";
      response
        .writeHead(status, { "content-type": `${type}; charset=utf-8` })
        .end(isDiff ? body : JSON.stringify(body));
    });
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());

  /** The action's last step, as a runner would run it, for the pull request as `event` has it. */
  function runAction(inputs, event = pull) {
    const [step, cwd] = [ACTION.runs.steps.at(-1), scratchFolder()];
    writeFileSync(join(cwd, "event.json"), JSON.stringify({ pull_request: event }));
    const env = Object.entries(step.env).map(([name, expression]) => {
      const input = /inputs\.([\w-]+)/.exec(expression)[1];
      return [
        name,
        { "github-token": TOKEN, ...inputs }[input] ?? ACTION.inputs[input].default ?? "",
      ];
    });
    const runner = {
      GITHUB_ACTION_PATH: ROOT,
      GITHUB_API_URL: `http://127.0.0.1:${server.address().port}`,
      GITHUB_EVENT_PATH: "event.json",
      GITHUB_REPOSITORY: "acme/shop",
      COUNCIL_DATA_DIR: cwd,
    };
    return launch(
      "bash",
      ["-eo", "pipefail", "-c", step.run],
      { ...runner, ...Object.fromEntries(env) },
      { cwd },
    ).ended;
  }
  return Object.assign(github, { runAction });
}
