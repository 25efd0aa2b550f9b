import type { Bookmark } from "./bookmark.ts";
import type { Spending } from "./spending.ts";

/**
 * A reservation for many turns of one clone with one model, which its worker makes without asking the supervisor. There
 * is one only while no limit is near, and the supervisor recalls it before it decides anything that is.
 */
export interface Allowance {
  /** All that the turns may cost. */
  total: Spending;
  /** The most that one of them may cost. */
  each: Spending;
  /** The reply to this step, or any that comes after `forMs`, ends the allowance, since a warning may then be due. */
  lastStep: number;
  forMs?: number;
  /** The clone's journal has every draw, after this point. */
  journal: Bookmark;
}

/** One answered turn of an allowance. They are numbered from 1, so that a repeat is recognised. */
export interface Draw {
  number: number;
  step: number;
  spent: Spending;
  fromMs: number;
  toMs: number;
}

/** A worker's news of an allowance. */
export interface Drawn {
  reservation: string;
  draws: Draw[];
  /** When the request that is under way began. */
  openSinceMs?: number;
  /** The allowance is given back, except for that request, which may cost this much. */
  keeps?: Spending;
}
