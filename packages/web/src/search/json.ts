import { oneLine, parsedOrText } from "@roslin/base";
import * as z from "zod";

/** A text field of a hit. A service may leave any of them out. */
export const field = z.string().catch("");
const errorBody = z.object({
  error: z.union([z.string(), z.object({ message: z.string() }).transform(({ message }) => message)]),
});

/** Reads the answer of a service that has a JSON API. */
export function parseAnswer<T>(shape: z.ZodType<T>, status: number, body: string): T {
  // The body may be a gateway's error page, in which case the status is reported.
  const json = parsedOrText(body);
  const detail = errorBody.safeParse(json).data?.error;
  if (status !== 200) throw new Error(`it answered ${status}${detail ? `: ${oneLine(detail, 300)}` : ""}`);
  const { data } = shape.safeParse(json);
  if (data === undefined) throw new Error("its answer is not the JSON that it documents");
  return data;
}
