/** The calls that one process answers. Each may be repeated after a timeout, so each is safe to repeat. */
export type Contract<T> = { [Method in keyof T]: (request: never) => unknown };

export type Handlers<T extends Contract<T>> = {
  [Method in keyof T]: (request: Parameters<T[Method]>[0]) => ReturnType<T[Method]> | Promise<ReturnType<T[Method]>>;
};

export type Caller<T extends Contract<T>> = <Method extends keyof T & string>(
  method: Method,
  request: Parameters<T[Method]>[0],
) => Promise<ReturnType<T[Method]>>;

/** The answer to a call that takes longer than one request should. Send the same call again. */
export interface Pending {
  state: "pending";
}

export function isPending(answer: unknown): answer is Pending {
  return typeof answer === "object" && answer !== null && "state" in answer && answer.state === "pending";
}

/** Repeats a call until it has its answer. */
export async function answered<T>(call: () => Promise<T | Pending>): Promise<T> {
  for (;;) {
    const answer = await call();
    if (!isPending(answer)) return answer;
  }
}
