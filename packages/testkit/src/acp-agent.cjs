// A small agent for tests. It speaks the Agent Client Protocol by hand, asks the endpoint in Chat Completions, has the
// tools `shell` and `write` beside those of its MCP servers, and saves its sessions in its home unless FORGETFUL is set.
const { exec, spawn } = require("node:child_process");
const { readFileSync, writeFileSync } = require("node:fs");
const { createInterface } = require("node:readline");

const { HOME, OPENAI_BASE_URL, OPENAI_API_KEY, FORGETFUL } = process.env;
const OWN_TOOLS = ["shell", "write"].map((name) => ({ name, inputSchema: { type: "object" } }));

function peer(input, output, handlers = {}) {
  const waiting = new Map();
  const send = (message) => output.write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);
  createInterface({ input }).on("line", async (line) => {
    const { id, method, params, result } = JSON.parse(line);
    if (!method) return waiting.get(id)?.(result);
    const answer = await (async () => ({ result: (await handlers[method](params)) ?? {} }))().catch((error) => ({
      error: { code: -32603, message: error.message },
    }));
    if (id !== undefined) send({ id, ...answer });
  });
  return {
    notify: (method, params) => send({ method, params }),
    request: (method, params) =>
      new Promise((resolve) => send({ id: waiting.set(waiting.size, resolve).size - 1, method, params })),
  };
}

let sessionId, mcp, tools, turn;
let messages = [{ role: "system", content: "Work." }];
const update = (fields) => client.notify("session/update", { sessionId, update: fields });
const remember = (...more) => messages.push(...more) && writeFileSync(`${HOME}/${sessionId}`, JSON.stringify(messages));

async function open(id, [{ command, args, env }]) {
  sessionId = id;
  const server = spawn(command, args, { env: Object.fromEntries(env.map(({ name, value }) => [name, value])) });
  mcp = peer(server.stdout, server.stdin);
  await mcp.request("initialize", {
    protocolVersion: "2025-06-18",
    capabilities: {},
    clientInfo: { name: "t", version: "1" },
  });
  mcp.notify("notifications/initialized");
  tools = [...OWN_TOOLS, ...(await mcp.request("tools/list", {})).tools];
  return { sessionId };
}

async function ask(signal) {
  const functions = tools.map(({ name, inputSchema }) => ({
    type: "function",
    function: { name, parameters: inputSchema },
  }));
  const response = await fetch(`${OPENAI_BASE_URL}/chat/completions`, {
    method: "POST",
    headers: { authorization: `Bearer ${OPENAI_API_KEY}` },
    body: JSON.stringify({ model: "its-own", messages, tools: functions, stream: true }),
    signal,
  });
  const body = await response.text();
  if (!response.ok) throw new Error(body);
  const reply = { role: "assistant", content: "", tool_calls: [] };
  for (const [, data] of body.matchAll(/^data: (\{.*)/gm)) {
    const { content, tool_calls: calls = [] } = JSON.parse(data).choices?.[0]?.delta ?? {};
    reply.content += content ?? "";
    for (const { index, id, function: piece } of calls) {
      reply.tool_calls[index] ??= { id, type: "function", function: { name: piece.name, arguments: "" } };
      reply.tool_calls[index].function.arguments += piece.arguments ?? "";
    }
  }
  return reply.tool_calls.length > 0 ? reply : { ...reply, tool_calls: undefined };
}

async function act({ id: toolCallId, function: { name, arguments: json } }, signal) {
  const input = JSON.parse(json);
  if (!OWN_TOOLS.some((tool) => tool.name === name))
    return (await mcp.request("tools/call", { name, arguments: input })).content[0].text;
  const path = `${process.cwd()}/${input.path}`;
  const details =
    name === "shell"
      ? { kind: "execute" }
      : { kind: "edit", content: [{ type: "diff", path, newText: input.content }] };
  update({ sessionUpdate: "tool_call", toolCallId, title: name, rawInput: input, ...details });
  const options = ["allow_once", "reject_once"].map((kind) => ({ optionId: kind, name: kind, kind }));
  const { outcome } = await client.request("session/request_permission", {
    sessionId,
    toolCall: { toolCallId },
    options,
  });
  const end = (status, rawOutput) => {
    update({ sessionUpdate: "tool_call_update", toolCallId, status, rawOutput });
    return rawOutput;
  };
  if (outcome.optionId !== "allow_once") return end("failed", "not allowed");
  if (name === "write") return end("completed", writeFileSync(path, input.content) ?? "written");
  const [error, output] = await new Promise((resolve) =>
    exec(input.command, { signal, env: { ...process.env, AGENT: process.pid } }, (error, out, err) =>
      resolve([error, out + err]),
    ),
  );
  return end(error ? "failed" : "completed", output || "(no output)");
}

async function prompt({ prompt: [{ text }] }) {
  turn = new AbortController();
  const { signal } = turn;
  const last = messages.at(-1);
  if (last?.role === "user") messages.pop();
  remember(...(last?.tool_calls ?? []).map(({ id }) => ({ role: "tool", tool_call_id: id, content: "cut off" })));
  remember({ role: "user", content: last?.role === "user" ? `${last.content}\n${text}` : text });
  while (!signal.aborted) {
    const reply = await ask(signal).catch((error) => signal.aborted || Promise.reject(error));
    if (reply === true) break;
    remember(reply);
    if (reply.content) update({ sessionUpdate: "agent_message_chunk", content: { type: "text", text: reply.content } });
    if (!reply.tool_calls) return { stopReason: "end_turn" };
    const results = [];
    for (const call of reply.tool_calls)
      results.push({ role: "tool", tool_call_id: call.id, content: await act(call, signal) });
    remember(...results);
  }
  return { stopReason: "cancelled" };
}

const client = peer(process.stdin, process.stdout, {
  initialize: () => ({ protocolVersion: 1, agentCapabilities: { loadSession: true } }),
  "session/new": ({ mcpServers }) => open(`session-${Date.now()}`, mcpServers),
  "session/load": ({ sessionId: id, mcpServers }) => {
    if (FORGETFUL) return open(id, mcpServers);
    messages = JSON.parse(readFileSync(`${HOME}/${id}`, "utf8"));
    sessionId = id;
    update({ sessionUpdate: "user_message_chunk", content: { type: "text", text: messages[1].content } });
    return open(id, mcpServers);
  },
  "session/prompt": prompt,
  "session/cancel": () => turn?.abort(),
});
