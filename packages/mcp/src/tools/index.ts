import type { Tool } from "../tool.ts";
import { answer } from "./answer.ts";
import { approve } from "./approve.ts";
import { deny } from "./deny.ts";
import { diff } from "./diff.ts";
import { help } from "./help.ts";
import { logs } from "./logs.ts";
import { pause } from "./pause.ts";
import { ps } from "./ps.ts";
import { pull } from "./pull.ts";
import { results } from "./results.ts";
import { resume } from "./resume.ts";
import { run } from "./run.ts";
import { stop } from "./stop.ts";
import { tell } from "./tell.ts";
import { validate } from "./validate.ts";
import { wait } from "./wait.ts";

export const TOOLS: Tool[] = [
  help,
  validate,
  run,
  ps,
  wait,
  logs,
  tell,
  answer,
  approve,
  deny,
  pause,
  resume,
  stop,
  results,
  diff,
  pull,
];
