// The part of the Agent Trajectory Interchange Format (ATIF) that Roslin writes. The names are the format's own.

export interface Trajectory {
  schema_version: "ATIF-v1.8";
  /** The same for every clone of one swarm. */
  session_id: string;
  /** SWARM/CLONE, or SWARM for the root of a swarm that has no lead. */
  trajectory_id: string;
  agent: { name: "roslin"; version: string; model_name?: string };
  steps: TrajectoryStep[];
  notes?: string;
  /** The tokens and the cost include those of all its sub-agents. */
  final_metrics: {
    total_prompt_tokens: number;
    total_completion_tokens: number;
    total_cached_tokens: number;
    /** Absent if a model's price is unknown. */
    total_cost_usd?: number;
    total_steps: number;
    /** `other_requests` are its own requests that made no step, such as summaries and failed attempts. */
    extra?: { estimated?: true; other_requests?: StepMetrics };
  };
  /** How the clone ended, if it has. */
  extra?: { status: string; result?: string; reason?: string };
  subagent_trajectories?: Trajectory[];
}

export interface TrajectoryStep {
  step_id: number;
  timestamp?: string;
  source: "system" | "user" | "agent";
  model_name?: string;
  message: string;
  reasoning_content?: string;
  /** `extra.raw_arguments` holds arguments that are not a JSON object. */
  tool_calls?: {
    tool_call_id: string;
    function_name: string;
    arguments: Record<string, unknown>;
    extra?: { raw_arguments: string };
  }[];
  observation?: { results: StepResult[] };
  metrics?: StepMetrics;
  /** 0 for a command of the goal file, which no model chose. */
  llm_call_count?: number;
  /** The step repeats one from before a compaction, or from the clone whose conversation this one began with. */
  is_copied_context?: true;
  extra?: { context_management: { type: "compaction" | "pruning"; boundary: "replace" } };
}

export interface StepResult {
  source_call_id?: string;
  content?:
    | string
    | ({ type: "text"; text: string } | { type: "image"; source: { media_type: string; path: string } })[];
  subagent_trajectory_ref?: { trajectory_id: string }[];
}

export interface StepMetrics {
  /** Includes `cached_tokens`. */
  prompt_tokens: number;
  completion_tokens: number;
  cached_tokens: number;
  cost_usd?: number;
  /** The server reported no usage, or only part of it. */
  extra?: { estimated: true };
}
