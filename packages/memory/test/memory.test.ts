import fc from "fast-check";
import { expect, test } from "vitest";
import { Namespace, recall, splitNotes } from "../src/index.ts";

/** Like the broker's: a record replaces the last one of its slot. */
function store() {
  let records = [];
  let sequence = 0;
  const put = async (slot, record) => {
    records = [...records.filter((each) => each.slot !== slot), { slot, record, sequence: ++sequence }];
  };
  const open = () => {
    let position = 0;
    return new Namespace("n", {
      put,
      async clear() {
        records = [];
        await put("cleared", { type: "cleared" });
      },
      async *read() {
        for (const each of records.filter(({ sequence }) => sequence > position)) {
          position = each.sequence;
          yield each.record;
        }
      },
    });
  };
  return { open, stored: () => JSON.stringify(records) };
}

const search = async (namespace, text, embedder = null, warn = expect.unreachable) =>
  (await recall([namespace], { text, limit: 3, embedder, waitMs: Infinity, warn })).map((found) => found.text);

const FACTS = {
  cafe: "Le Café de la Gare ferme à minuit",
  GRÖSSE: "Die Größe der Straße ist bekannt",
  "Cafe\u0301": "Le Café de la Gare ferme à minuit",
  lodz: "Serwer stoi w mieście Łódź",
  数据库: "生产环境的数据库端口是5433",
  "5433": "生产环境的数据库端口是5433",
  猫: "我的猫很喜欢睡觉",
  デプロイ: "金曜日にはデプロイしないでください",
  ﾃﾞﾌﾟﾛｲ: "金曜日にはデプロイしないでください",
  서버: "서버는 매일 밤 재시작됩니다",
  ฐานข้อมูล: "สำรองฐานข้อมูลทุกคืน",
  СЕРВЕР: "Этот сервер нельзя перезагружать",
  किताब: "यह किताब मेज़ पर है",
  "how do I run the migration?": "Running migrations needs DB_URL",
  db_url: "Running migrations needs DB_URL",
};

test.for(Object.entries(FACTS))("%s finds %s", async ([query, fact]) => {
  const namespace = store().open();
  for (const text of Object.values(FACTS)) await namespace.remember(text, null);
  expect((await search(namespace, query))[0]).toBe(fact);
  expect(await search(namespace, "what is the zebra?")).toEqual([]);
});

test.for([
  ["The staging database listens on port 5433.", "staging database listens on port 5433", 1],
  ["The staging database listens on port 5433", "The staging database now listens on port 5433", 1],
  ["Deploys from the main branch are safe on Fridays", "Deploys from the main branch are not safe on Fridays", 2],
  ["Copy the rows from staging to production", "Copy the rows from production to staging", 2],
  ["The retry limit of the worker queue is 5", "The retry limit of the worker dead queue is 5", 2],
  ["The offset is 5", "The offset is -5", 2],
  ["The password is Abc", "The password is abc", 2],
  [
    "The api service of the staging cluster listens on port 80",
    "The web service of the staging cluster listens on port 80",
    2,
  ],
  ["Use pnpm", "Use pnpm for the web app and cargo for the rest", 2],
])("%j and then %j leave %i", async ([older, newer, count]) => {
  const namespace = store().open();
  for (const text of [older, newer]) await namespace.remember(text, null);
  expect((await namespace.list()).map(({ text }) => text)).toEqual([older, newer].slice(-count));
});

test("every reader, old or new, comes to the same memories and ranking, and what is forgotten is not stored", async () => {
  const words = fc.array(fc.constantFrom("ant", "bee", "cat", "dog", "eel", "fox"), { minLength: 1, maxLength: 6 });
  const step = fc.record({ by: fc.nat(1), act: fc.constantFrom("add", "add", "add", "forget", "clear"), words });
  await fc.assert(
    fc.asyncProperty(fc.array(step, { maxLength: 25 }), async (steps) => {
      const { open, stored } = store();
      const readers = [open(), open()];
      for (const { by, act, words } of steps) {
        const [first] = await readers[by].list();
        if (act === "add") await readers[by].remember(words.join(" "), null);
        else if (act === "clear") await readers[by].clear();
        else if (first) await readers[by].forget(first.id);
      }
      const fresh = open();
      for (const reader of readers) {
        expect([await reader.list(), await search(reader, "ant dog")]).toEqual([
          await fresh.list(),
          await search(fresh, "ant dog"),
        ]);
      }
      expect(stored().match(/"text"/g) ?? []).toHaveLength(fresh.size);
    }),
  );
});

test("vectors are made once for each model, and a failing model falls back to word search", async () => {
  const { open } = store();
  for (const text of ["a fast car", "a slow snail"]) await open().remember(text, null);
  const asked = [];
  const embedder = (name, isNear) => ({
    name,
    async embed(texts) {
      asked.push(...texts);
      return texts.map((text) => Float32Array.from(isNear.test(text) ? [1, 0] : [0, 1]));
    },
  });
  for (const _ of [1, 2])
    expect(await search(open(), "automobile", embedder("one", /car|auto/))).toEqual(["a fast car"]);
  expect(asked).toHaveLength(4);
  expect(await search(open(), "automobile", embedder("two", /snail|auto/))).toEqual(["a slow snail"]);
  const warnings = [];
  const broken = { name: "three", embed: () => Promise.reject(new Error("down")) };
  expect(await search(open(), "cars", broken, (warning) => warnings.push(warning))).toEqual(["a fast car"]);
  expect(warnings).toEqual(["down. Memories are ranked by their words alone"]);
});

test("notes are cut into pieces that fit, lose no word, and keep their headings", () => {
  expect(splitNotes("# A\n## B\none\n\n```sh\n# two\n```\n# C\nthree\n")).toEqual([
    "# A\n## B\none\n\n```sh\n# two\n```",
    "# C\nthree",
  ]);
  const part = fc.constantFrom(
    "# Title\n",
    "\n",
    "\n\n",
    "word ",
    "long sentence. ".repeat(90),
    "字".repeat(1500),
    "😀".repeat(700),
    "```\n",
  );
  fc.assert(
    fc.property(fc.array(part, { maxLength: 30 }), (parts) => {
      const pieces = splitNotes(parts.join(""));
      const body = (text) => text.replace(/# ?Title|\s/g, "").replaceAll("#Title", "");
      expect(pieces.filter((piece) => piece.length > 1500 || !piece.isWellFormed())).toEqual([]);
      expect(body(pieces.join(""))).toBe(body(parts.join("")));
    }),
  );
});
