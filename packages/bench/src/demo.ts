import { sleep } from "@roslin/base";
import { call, finish, type Reply, shell, type Turn } from "@roslin/testkit/cluster";

// A swarm that looks like real work, for pictures of it. Its model is a script.

export const DEMO_GOAL = `
name: upgrade
workspace: {mode: isolated}
models: {m: {id: scripted, max_output: 2000, price: {input: 3, output: 15}}}
model: m
approve: ["git push *"]
limits: {usd: 4, time: 2m, steps: 20}
goal: Move the three services to the new logging library, and keep their tests passing
check: test -s lock.txt`;

export const DEMO_FILES = {
  "lock.txt": "logger 1.4.2\n",
  "test.sh": String.raw`for name in "starts and stops" "logs each request once" "masks passwords" "rotates its files"; do
  sleep 0.3
  if [ "$name" = "masks passwords" ] && grep -q old-logger "$1/log.js"; then printf '  \033[31m✗ %s\033[0m\n    \033[2mexpected "***", got "hunter2"\033[0m\n' "$name"; bad=1
  else printf '  \033[32m✓\033[0m %s\n' "$name"; fi
done
[ -z "$bad" ] && printf '\033[1;32m4 passed\033[0m\n' || { printf '\033[1;31m1 failed\033[0m, 3 passed\n'; exit 1; }`,
  ...Object.fromEntries(
    ["api", "billing", "search"].map((name) => [
      `${name}/log.js`,
      'import logger from "old-logger";\n\nexport const log = logger({ level: "info" });\n',
    ]),
  ),
};

const say = (text: string, reply: Reply): Reply => ({ ...reply, text });
const spawn = (name: string, goal: string, check?: string) => call("clone", { name, goal, check });
const service = (name: string) => spawn(name, `Move ${name}/ to the new logger`, `sh test.sh ${name}`);

const moving = (name: string): Reply[] => [
  say(
    "First I will see how the logger is used, and where the tests stand.",
    shell(`grep -rn --color=always logger ${name}`),
  ),
  shell(`sh test.sh ${name}`),
  say(
    "The old logger does not mask passwords. The new one does by default.",
    call("edit", { path: `${name}/log.js`, old: "old-logger", new: "new-logger" }),
  ),
  shell(`sh test.sh ${name}`),
];

const SCRIPTS: Record<string, Reply[]> = {
  lead: [
    shell("ls; cat lock.txt"),
    {
      text: "The services are independent, so each gets a clone.",
      calls: ["api", "billing", "search"].flatMap((name) => service(name).calls ?? []),
    },
    spawn("changelog", "Write the changelog"),
    ...Array(4).fill(call("wait")),
  ],
  api: [...moving("api"), finish("api uses the new logger, and its 4 tests pass.")],
  billing: [
    ...moving("billing"),
    spawn("invoices", "Check that old invoices still render"),
    spawn("refunds", "Check the refund logs"),
    call("wait"),
    call("wait"),
  ],
  invoices: [
    shell("sleep 2; echo 1204 invoices rendered"),
    shell("for n in $(seq 900); do printf 'rendering %d of 900\\r' $n; sleep 0.2; done", 600),
  ],
  refunds: [
    shell("sleep 1; ls archive"),
    call("finish", { result: "the refund archive is not in the workspace", failed: true }),
  ],
  search: [...moving("search"), shell("sleep 3; sh test.sh search"), shell("git push origin new-logger")],
  changelog: [
    shell("sleep 1.5; echo '# Changes' > CHANGELOG.md"),
    call("ask", {
      to: "user",
      text: "Should this be released as 2.0, or as 1.5? The log format changes, but no API does.",
    }),
  ],
};

export async function demoScript({ clone, step }: Turn): Promise<Reply> {
  await sleep(500 + ((clone.length * 370 + step * 610) % 1300));
  const usage = { input: 4200 + step * 2600, output: 180 + ((step * 97) % 300) };
  return { ...(SCRIPTS[clone]?.[step - 1] ?? finish("Done.")), usage };
}
