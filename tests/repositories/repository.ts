import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { GIT_CONFIG } from "@roslin/testkit";

/** Gives the lab's user a home of their own, with a name in it. */
export function ownHome(lab) {
  lab.write("user/.gitconfig", readFileSync(GIT_CONFIG));
  Object.assign(lab.env, { HOME: lab.path("user"), XDG_CONFIG_HOME: undefined, GIT_CONFIG_GLOBAL: undefined });
}

/** Returns a function that runs the shell of the lab's user, whom git knows by name. */
export function userOf(lab) {
  if (!lab.env.GIT_CONFIG_GLOBAL) ownHome(lab);
  return (script, folder = "workspace") =>
    execFileSync("sh", ["-ec", script], {
      cwd: lab.path(folder),
      env: lab.env,
      encoding: "utf8",
      stdio: "pipe",
    }).trim();
}

/** Makes the lab's workspace a repository with one commit of these files. */
export function repository(lab, files) {
  const sh = userOf(lab);
  for (const [path, content] of Object.entries(files)) lab.write(`workspace/${path}`, content);
  sh("git init -q && git add -A && git commit -qm first");
  return sh;
}
