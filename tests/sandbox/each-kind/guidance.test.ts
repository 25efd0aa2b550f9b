import { chmodSync, rmSync } from "node:fs";
import { call, finish, needsSandbox, sandboxKinds, shell, test } from "@roslin/testkit";
import { describe, expect } from "vitest";
import { userOf } from "../../repositories/repository.ts";

const skill = (name) => `---\nname: ${name}\ndescription: Does ${name}.\n---\nRun ./go for ${name}.\n`;

describe.for(sandboxKinds())("in %s", (kind) => {
  test.for(["shared", "isolated"])(
    "skills from the goal, the workspace and above it are read and run after a resume, when the workspace is %s",
    async (mode, { lab, skip }) => {
      needsSandbox(skip, kind);
      lab.sandbox = kind;
      const sh = userOf(lab);
      const folders = { named: "mine", own: "repo/app/.agents/skills", above: "repo/.claude/skills" };
      for (const [name, folder] of Object.entries(folders)) {
        lab.write(`${folder}/${name}/SKILL.md`, skill(name));
        chmodSync(lab.write(`${folder}/${name}/go`, `#!/bin/sh\necho ran ${name}\n`), 0o755);
      }
      lab.write("repo/app/lib/CLAUDE.md", "Rules of lib.");
      sh("git init -q && git add -A && git commit -qm first", "repo");
      const model = await lab.model(({ step, system }) => {
        const files = [...system.matchAll(/^- \w+ \((.*SKILL\.md)\): Does/gm)].map(([, file]) => file);
        const scripts = files.map((file) => file.replace("SKILL.md", "go")).join("; ");
        return [shell("true"), call("read", { path: files[0] }), shell(`${scripts}; cd lib`), finish()][step - 1];
      });

      const paused = await lab.run(
        `goal: g\nskills: mine\nworkspace: {path: repo/app, mode: ${mode}}\nlimits: {steps: 1}`,
      );
      expect(paused.code).toBe(3);
      rmSync(lab.path("mine"), { recursive: true });
      expect((await lab.roslin("resume", "test", "--limit", "steps=9")).code).toBe(0);

      const news = model.turnsOf("lead").map((turn) => turn.news);
      expect(news[2]).toContain("Run ./go for named.");
      expect(news[3]).toMatch(/ran named\nran own\nran above.*lib\/CLAUDE.md applies.*Rules of lib\./s);
    },
  );
});
