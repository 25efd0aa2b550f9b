import { parentPort, workerData } from "node:worker_threads";
import { toMarkdown } from "./markdown.ts";

const { html, url } = workerData as { html: string; url: string };
parentPort?.postMessage(toMarkdown(html, url));
