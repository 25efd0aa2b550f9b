import { spawn } from "node:child_process";
import { messageOf, oneLine, Redactor, settlesWithin, tailOf } from "@roslin/base";
import type { DeliveryAttempt, DeliveryResult, Notification } from "@roslin/protocol";
import type { Env } from "../home.ts";
import { httpFetch } from "../http/client.ts";
import { exitOf, signalProcess } from "../processes.ts";
import { NOTIFY_VARIABLE, secretsIn } from "../secrets.ts";

/** Within the time that the supervisor waits for a worker's answer. */
const TIMEOUT_MS = 8000;

export async function send({ target, notification }: DeliveryAttempt, env: Env): Promise<DeliveryResult> {
  const own = "url" in target ? { [NOTIFY_VARIABLE]: target.url } : target.env;
  const redactor = new Redactor(secretsIn({ ...env, ...own }, Object.keys("url" in target ? {} : own)));
  const masked = { ...notification, text: redactor.text(notification.text) };
  const sending = "url" in target ? post(target.url, masked, env) : run(target.command, masked, { ...env, ...own });
  const result = await sending.catch((error) => failed(messageOf(error.cause ?? error)));
  return "reason" in result ? { ...result, reason: oneLine(redactor.text(result.reason), 300) } : result;
}

async function post(typed: string, notification: Notification, env: Env): Promise<DeliveryResult> {
  const url = new URL(typed);
  const login = url.username && Buffer.from(decodeURIComponent(`${url.username}:${url.password}`)).toString("base64");
  [url.username, url.password] = ["", ""];
  const headers = { "content-type": "application/json", ...(login && { authorization: `Basic ${login}` }) };
  const body = JSON.stringify(forChat(notification));
  const signal = AbortSignal.timeout(TIMEOUT_MS);
  const { ok, status } = await httpFetch(url, { method: "POST", headers, body, signal, redirect: "manual" }, env);
  if (ok) return { type: "delivered" };
  return {
    type: status >= 500 || status === 408 || status === 429 ? "failed" : "refused",
    reason: `it answered ${status}`,
  };
}

/** Keeps a model's words from becoming a mention, a disguised link, formatting or a preview in Slack and its like. */
function forChat(notification: Notification): object {
  const text = notification.text
    .replace(/&(?=(amp|lt|gt);)/g, "&amp;")
    .replace(/<(?=[!@#]|[a-z][\w+.-]*:)/gi, "&lt;")
    .replace(/@(?=(all|channel|everyone|here)\b)/gi, "@\u2060");
  return { ...notification, text, mrkdwn: false, unfurl_links: false, unfurl_media: false };
}

async function run(command: string, notification: Notification, env: Env): Promise<DeliveryResult> {
  const child = spawn("/bin/sh", ["-c", command], { env, stdio: ["pipe", "ignore", "pipe"], detached: true });
  let stderr = "";
  child.stderr.setEncoding("utf8").on("data", (text: string) => {
    stderr = tailOf(stderr + text, 2000);
  });
  child.stdin.on("error", () => {}).end(`${JSON.stringify(notification)}\n`);
  const exited = exitOf(child);
  if (!(await settlesWithin(exited, TIMEOUT_MS)) && child.pid) signalProcess(-child.pid, "SIGKILL");
  const how = await exited;
  if (child.exitCode === 0) return { type: "delivered" };
  const reason = `it ${child.signalCode === "SIGKILL" ? "took too long" : how}${stderr.trim() && `: ${stderr}`}`;
  // The shell's codes for a program that is missing, or cannot be run.
  return child.exitCode === 126 || child.exitCode === 127 ? { type: "refused", reason } : failed(reason);
}

function failed(reason: string): DeliveryResult {
  return { type: "failed", reason };
}
