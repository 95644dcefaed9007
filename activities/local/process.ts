// The entry point of the local model's process.
import { basename, dirname } from "node:path";
import { pathToFileURL } from "node:url";
import { serveChat } from "../chat-server.ts";
import { routeFetch } from "../outbound.ts";
import { proxyFor } from "../proxy.ts";
import { loadModel, type Runtime } from "./llama.ts";
import { progressBar } from "./progress.ts";
import type { Job, Report } from "./start.ts";

// The service is gone, however it died. An ordinary exit would wait for llama.cpp's threads.
process.on("disconnect", () => process.kill(process.pid, "SIGKILL"));

/** The downloader writes to a file aside, and picks up where an earlier run stopped. */
async function download(runtime: Runtime, url: string, file: string): Promise<void> {
  if (proxyFor(url)) routeFetch();
  const show = progressBar(basename(file));
  const downloader = await runtime.createModelDownloader({
    modelUri: url,
    dirPath: dirname(file),
    fileName: basename(file),
    onProgress: (state: { downloadedSize: number; totalSize: number }) =>
      show(state.downloadedSize / state.totalSize),
  });
  await downloader.download();
  show(1);
}

async function serve(job: Job): Promise<Report> {
  const runtime = (await import(pathToFileURL(job.runtime).href)) as Runtime;
  if (job.url) await download(runtime, job.url, job.file);
  return { url: (await serveChat(await loadModel(runtime, job), 0)).url };
}

const job = JSON.parse(process.argv[2] ?? "") as Job;
process.send?.(await serve(job).catch((error: unknown) => ({ error: (error as Error).message })));
