/** How far a reader of stored records had come. `digest` is that of the last message that it had seen. */
export interface Bookmark {
  position: number;
  count: number;
  digest: string;
}
