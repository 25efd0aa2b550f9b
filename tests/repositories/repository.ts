import { execFileSync } from "node:child_process";

/** Gives the lab's user a home of their own with a name in it, and returns a function that runs their shell. */
export function userOf(lab) {
  lab.write("user/.gitconfig", "[user]\nname = Test User\nemail = user@example.org\n[init]\ndefaultBranch = main\n");
  Object.assign(lab.env, { HOME: lab.path("user"), XDG_CONFIG_HOME: undefined });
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
