import { ask } from "./ask.ts";
import { browse } from "./browse.ts";
import { cloneTool } from "./clone.ts";
import { edit } from "./edit.ts";
import { finish } from "./finish.ts";
import { forget } from "./forget.ts";
import { job } from "./job.ts";
import { read } from "./read.ts";
import { recall } from "./recall.ts";
import { remember } from "./remember.ts";
import { reset } from "./reset.ts";
import { search } from "./search.ts";
import { send } from "./send.ts";
import { shell } from "./shell.ts";
import { wait } from "./wait.ts";
import { write } from "./write.ts";

/** In the order in which a model is told of them. */
export const TOOLS = [
  shell,
  job,
  read,
  write,
  edit,
  reset,
  cloneTool,
  wait,
  send,
  ask,
  remember,
  recall,
  forget,
  search,
  browse,
  finish,
];
