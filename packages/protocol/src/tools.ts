import type { ToolDefinition } from "./conversation.ts";
import type { ImageResult } from "./images.ts";
import type { HostLists } from "./network.ts";

/** The names that a goal file may use. The tools themselves are in `agent`, which `goal-file` does not load. */
export const BUILT_IN_TOOLS = [
  "shell",
  "job",
  "read",
  "write",
  "edit",
  "reset",
  "clone",
  "wait",
  "send",
  "ask",
  "remember",
  "recall",
  "forget",
  "search",
  "browse",
  "finish",
] as const;
export type BuiltInToolName = (typeof BUILT_IN_TOOLS)[number];

export interface ToolsSpec {
  /** The built-in tools that the clone may not use. */
  without: string[];
  /** `without` lists only what was taken away. In a template, a child then also lacks whatever its superior lacks. */
  isRelative?: boolean;
  modules: ToolModule[];
  mcp: Record<string, McpServer>;
  /** Functions of the program that runs the swarm, which is its caller. */
  functions: ToolDefinition[];
}

export interface ToolModule {
  /** Where it was read from. The packages that it imports are looked for from there. */
  path: string;
  /** The hash of a blob that holds it as JavaScript, with the files that it imports. */
  code: string;
}

/** Its texts may hold `${NAME}`, for a variable of the worker. */
export type McpServer = {
  /** Patterns of the tools to offer, and of those not to. */
  only: string[] | null;
  except?: string[];
} & (
  | { type: "stdio"; command: string; args: string[]; env: Record<string, string>; cwd: string }
  /** `auto` tries Streamable HTTP, and then the older SSE. */
  | { type: "auto" | "http" | "sse"; url: string; headers: Record<string, string> }
);

export interface ExtensionCall {
  id: string;
  name: string;
  input: Record<string, unknown>;
  /** What the tool left after its last call. */
  state?: unknown;
  /** An earlier incarnation may have made this call, so it must not be made now. */
  isRepeat: boolean;
}

export type ExtensionResult<File = SentFile> =
  | { type: "returned"; text: string; state?: unknown }
  /** An MCP server's result. */
  | { type: "answered"; parts: ResultPart<File>[]; isError: boolean }
  | { type: "threw"; message: string }
  | { type: "overdue" }
  /** The call was interrupted, and its outcome is unknown. */
  | { type: "lost" };

/** A part of an MCP server's result. One with a `uri` is a resource, or a link to one. */
export type ResultPart<File = SentFile> =
  | { type: "text"; uri?: string; text: string }
  | { type: "link"; uri: string; name: string; description?: string; mimeType?: string }
  /** `mimeType` is only what the server claims. */
  | ({ type: "file"; uri?: string; mimeType?: string } & File);

/** A file as its server sent it, in base64. */
interface SentFile {
  data: string;
}

/** A file as a clone gets it. `path` is null if it holds a secret, and so was not saved. */
export interface SavedFile {
  path: string | null;
  image?: ImageResult;
}

/** One source of extensions: a clone's modules, its caller's functions, or one MCP server. */
export interface ToolSource {
  definitions: ToolDefinition[];
  call(call: ExtensionCall, signal: AbortSignal): Promise<ExtensionResult>;
  close(): Promise<void>;
}

export const SEARCH_PROVIDERS = ["duckduckgo", "searxng", "perplexity"] as const;
export type SearchProviderName = (typeof SEARCH_PROVIDERS)[number];

export interface WebSpec extends HostLists {
  /** Unset takes the first that the worker's environment has settings for. */
  search?: SearchProviderName;
  searchUrl?: string;
}

export interface SearchHit {
  title: string;
  url: string;
  snippet: string;
}

/** The service has blocked this machine, or too many searches are waiting for it. `waitMs` is how long that will last. */
export interface SearchRefusal {
  type: "blocked" | "busy";
  waitMs: number;
}

export type SearchResult = WebResult<{ hits: SearchHit[] }> | SearchRefusal;

export interface Page {
  url: string;
  title: string;
  text: string;
  /** The number of this page, from 1. */
  page: number;
  pages: number;
  /** Only the start of the document was read. */
  isCut: boolean;
  /** If the page seems to need scripts, why they were not run. */
  unscripted: string | null;
}

/** A URL that is an image, or a screenshot of a page. */
export interface WebImage {
  type: "image";
  url: string;
  image: ImageResult;
}

/** `why` is in the words of the server or the system. */
export type WebResult<T> = ({ type: "found" } & T) | { type: "failed"; why: string };
