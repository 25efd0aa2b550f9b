/** One entry of a list. */
export interface Item {
  /** The value of `$ITEM`. For a row it is a JSON object. */
  text: string;
  isRow?: true;
  /** The value of the field that the list names as its `key`. */
  key?: string;
}

/** What makes a clone a member of a group. The text of its item is `CloneSpec.item`. */
export interface Membership extends Omit<Item, "text"> {
  group: string;
  /** In a later stage, the item's members in the stage before and in the first stage. */
  stage?: { previous: string; first: string };
  /** The latest success of the stage before. */
  input?: { result: string; round: number };
}

/** What a goal requires of the rows of a list. */
export interface ListShape {
  key?: string;
  /** The fields that the goal uses. */
  fields: string[];
}

/**
 * Where a list is read from while the swarm runs. The `clone` of `from` may be a race. `initial` is the hash of a blob
 * with the file as it was at the start. That serves a copy which lacks the file, because git ignores it.
 */
export type ListSource = ListShape &
  ({ type: "from"; clone: string } | { type: "glob" | "lines" | "rows"; path: string; initial?: string });

/** The text of a list as a sandbox has it. A fault is worded for whoever can fix it. */
export type ListText = { text: string } | { fault: string; isMissing?: boolean };
