import type {
  CloneRow,
  Failure,
  Lane,
  LogLine,
  NodeView,
  Overview,
  QuestionView,
  Results,
  ScreenLine,
  SpendingSample,
  StepView,
  SwarmSummary,
} from "@roslin/client/display";

// What the server sends the page. A feed is a line of JSON for each frame. Those of a swarm or a clone have only what has changed.

export interface Asked {
  swarm: string;
  question: QuestionView;
}

/** Why a swarm needs a user. */
export interface Mark {
  kind: "question" | "failure";
  text: string;
}

export interface ListedSwarm extends SwarmSummary {
  marks: Mark[];
}

export interface HomeFrame {
  /** Those that need a user come first. */
  swarms: ListedSwarm[];
  inbox: Asked[];
  nodes: NodeView[];
  isWatcher: boolean;
}

export interface SwarmFrame {
  swarm: Omit<Overview, "clones">;
  /** The names of all its clones, in the order of the tree. */
  order?: string[];
  rows: CloneRow[];
  lanes: [clone: string, Lane][];
  readings: SpendingSample[];
}

export interface CloneFrame {
  lines?: LogLine[];
  words?: string;
  screen?: ScreenLine[];
  steps?: StepView[];
}

/** The last frame of a feed that has failed. */
export interface FailureFrame {
  error: Failure;
}

export interface Edits {
  isExact: boolean;
  files: { path: string; how: string; patch: string | null; omitted: string | null }[];
}

/** One page of a swarm's results. `total` counts the rows of all pages. */
export interface ResultsPage extends Results {
  total: number;
}

export const RESULTS_A_PAGE = 100;

export type Action = { swarm: string; clone?: string } & (
  | { verb: "tell"; text: string }
  | { verb: "answer" | "deny"; question: number; text: string }
  | { verb: "approve"; question: number; always?: boolean }
  | { verb: "raise"; limit: string; value: string }
  | { verb: "fork"; at: number; text: string; model: string }
  | { verb: "pause" | "resume" | "retry" | "stop" }
);

/** The folder that `roslin ui` runs in, and the YAML files there. */
export interface Folder {
  path: string;
  files: string[];
}

/** The form for a new swarm, as it was typed. An empty field is not set. `vars` and `limits` have a KEY=VALUE a line. */
export interface StartForm {
  source: "words" | "file";
  goal: string;
  workspace: string;
  check: string;
  name: string;
  model: string;
  vars: string;
  limits: string;
}
