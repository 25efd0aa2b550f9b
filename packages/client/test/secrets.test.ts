import { expect, test } from "vitest";
import { reveal, Secrets } from "../src/secrets.ts";

const SECRET = "s3cr3t-1-value";

test.for([
  ["beside a short one", { vars: { PIN_KEY: "3", USE_AUTH: "1", API_TOKEN: SECRET } }, ["API_TOKEN", "PIN_KEY"]],
  ["in a URL that a variable holds", { vars: { DB: `postgres://u:${SECRET}@db/x` } }, ["URL_PASSWORD"]],
  ["in a query", { url: `https://h/?a=b&api_key=${SECRET}` }, ["URL_API_KEY"]],
  ["after a flag", { args: ["--verbose", "--api-key", SECRET, "folder"] }, ["API_KEY"]],
  ["in a header", { args: ["--header", `Authorization: ${SECRET}`] }, ["Authorization"]],
  ["in an assignment", { args: ["-e", `GH_TOKEN=${SECRET}`] }, ["GH_TOKEN"]],
  ["in a flag", { args: [`--db=redis://:${SECRET}@db`] }, ["URL_PASSWORD"]],
  ["in a name with no gaps", { env: { PGPASSWORD: SECRET, MAX_TOKENS: "12345678" } }, ["PGPASSWORD"]],
  ["in a name in camel case", { env: { accessKey: SECRET } }, ["accessKey"]],
  ["that came from a plain name", { origin: { env: { GH: SECRET } }, headers: { Auth: `Bearer ${SECRET}` } }, ["GH"]],
])("a secret %s is taken out, known in a file, and put back", ([, spec, needed]) => {
  const secrets = new Secrets([{ spec }], {});
  const concealed = secrets.conceal(spec);
  expect(JSON.stringify(concealed)).not.toContain(SECRET);
  expect([secrets.needed, secrets.isIn(Buffer.from(SECRET))]).toEqual([needed, true]);
  expect(reveal(concealed, needed, { [needed[0]]: SECRET, PIN_KEY: "3" })).toEqual(spec);
});

test("a short password is taken out of its URL, and left alone as a word", () => {
  const spec = { vars: { DB: "postgres://u:pg@db" }, goal: "Tune pg" };
  expect(new Secrets([{ spec }], {}).conceal(spec)).toEqual({
    ...spec,
    vars: { DB: "postgres://u:«env URL_PASSWORD»@db" },
  });
});
