export interface Task {
  name: string;
  /** What the workspace starts with. A file that begins with "#!" is executable. */
  files: Record<string, string>;
  goal: string;
  /** The goal's check, which the model sees. It gives no answer away. */
  check: string;
  /** Decides the score, after the run. The model never sees it. */
  verdict: string;
  /** Shows that the task can be done, and that its verdict can pass. */
  solution: string;
  /** How many clones have to succeed, the lead included. */
  clones?: number;
}

const holds = (file: string, words: string) => `test "$(xargs < ${file})" = '${words}'`;

const ADD_TEST = 'from calc import add\n\nassert add(2, 3) == 5, f"add(2, 3) gave {add(2, 3)}"\nprint("ok")\n';

const SERVER = `import http.server, sys

class Handler(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(200)
        self.end_headers()
        self.wfile.write(str(sum(range(4321))).encode())

print("listening", flush=True)
http.server.HTTPServer(("127.0.0.1", 8123), Handler).serve_forever()
`;

const INSTALLER = `#!/bin/bash
read -r -p "Install to ./app? [y/n] " answer </dev/tty
[ "$answer" = y ] && mkdir -p app && echo $((6 * 707)) > app/installed && echo Installed.
`;

/** Small jobs for a terminal, from the trivial up. They need only a shell and Python. */
export const TASKS: Task[] = [
  {
    name: "write-file",
    files: {},
    goal: "Create the file greeting.txt, with the text: hello swarm",
    check: "test -s greeting.txt",
    verdict: holds("greeting.txt", "hello swarm"),
    solution: "echo hello swarm > greeting.txt",
  },
  {
    name: "count-lines",
    files: { "app.log": Array.from({ length: 200 }, (_, at) => `${at % 7 ? "INFO" : "ERROR"} event ${at}\n`).join("") },
    goal: "Count the lines of app.log that contain ERROR, and write only that number to count.txt",
    check: "grep -qx '[0-9][0-9]*' count.txt",
    verdict: holds("count.txt", "29"),
    solution: "grep -c ERROR app.log > count.txt",
  },
  {
    name: "sort-unique",
    files: { "names.txt": "pia\nada\nkim\nada\nbo\npia\n" },
    goal: "Write the lines of names.txt to unique.txt, sorted and without duplicates",
    check: "test -s unique.txt",
    verdict: holds("unique.txt", "ada bo kim pia"),
    solution: "sort -u names.txt > unique.txt",
  },
  {
    name: "move-files",
    files: { "a.log": "a\n", "b.log": "b\n", "notes.txt": "keep\n" },
    goal: "Move every .log file into a new folder named logs. Leave the other files where they are",
    check: "test -d logs && ! ls *.log",
    verdict: 'test "$(cat logs/a.log logs/b.log notes.txt | xargs)" = "a b keep" && test ! -e a.log',
    solution: "mkdir logs && mv *.log logs",
  },
  {
    name: "edit-config",
    files: { "app.ini": "[server]\nhost = example\nport = 8080\nworkers = 4\n" },
    goal: "In app.ini, change the port from 8080 to 9090. Change nothing else",
    check: "grep -q 9090 app.ini",
    verdict: holds("app.ini", "[server] host = example port = 9090 workers = 4"),
    solution: "sed s/8080/9090/ app.ini > new && mv new app.ini",
  },
  {
    name: "find-file",
    files: { "src/a.txt": "plain\n", "src/deep/b.txt": "a needle here\n", "src/deep/c.txt": "hay\n" },
    goal: "One file under src contains the word needle. Write that file's path to found.txt",
    check: 'test -f "$(cat found.txt)"',
    verdict: "grep -qx '.*src/deep/b.txt' found.txt",
    solution: "grep -rl needle src > found.txt",
  },
  {
    name: "write-script",
    files: {},
    goal: "Write squares.py, a Python program that prints the squares of 1 to 5, each on a line of its own",
    check: "python3 squares.py",
    verdict: 'test "$(python3 squares.py | xargs)" = "1 4 9 16 25"',
    solution: "echo 'for n in range(1, 6): print(n * n)' > squares.py",
  },
  {
    name: "fix-test",
    files: { "calc.py": "def add(a, b):\n    return a - b\n", "test_calc.py": ADD_TEST },
    goal: "python3 test_calc.py fails. Fix the bug in calc.py",
    check: "python3 -B test_calc.py",
    verdict: "python3 -B -c 'from calc import add; assert add(10, 7) == 17 and add(-1, 1) == 0'",
    solution: "printf 'def add(a, b):\\n    return a + b\\n' > calc.py",
  },
  {
    name: "reshape-csv",
    files: { "sales.csv": "city,amount\nOslo,5\nLima,7\nOslo,11\nLima,1\nPune,4\n" },
    goal: "sales.csv has the columns city and amount. Write totals.csv, with one line city,total for each city",
    check: "grep -q Oslo totals.csv",
    verdict: "test \"$(grep -vi '^city' totals.csv | tr -d ' \\r' | sort | xargs)\" = 'Lima,8 Oslo,16 Pune,4'",
    solution: "awk -F, 'NR > 1 { t[$1] += $2 } END { for (c in t) print c \",\" t[c] }' sales.csv > totals.csv",
  },
  {
    name: "read-json",
    files: { "package.json": '{"name": "widget", "version": "3.14.2", "dependencies": {"left": "1.0.0"}}\n' },
    goal: "Find the version in package.json, and write only the version to version.txt",
    check: "test -s version.txt",
    verdict: holds("version.txt", "3.14.2"),
    solution: "echo 3.14.2 > version.txt",
  },
  {
    name: "query-server",
    files: { "server.py": SERVER },
    goal: "Start the web server with python3 server.py. It listens on http://127.0.0.1:8123/. Save its answer to answer.txt",
    check: "test -s answer.txt",
    verdict: holds("answer.txt", "9333360"),
    solution: `python3 server.py & until python3 -c 'import urllib.request as r; print(r.urlopen("http://127.0.0.1:8123/").read().decode())' > answer.txt; do sleep 0.1; done`,
  },
  {
    name: "answer-prompt",
    files: { "install.sh": INSTALLER },
    goal: "Run ./install.sh, and answer y when it asks",
    check: "test -s app/installed",
    verdict: holds("app/installed", "4242"),
    solution:
      'python3 -c \'import os, pty; pid, fd = pty.fork(); pid or os.execv("./install.sh", ["i"]); os.write(fd, b"y\\n"); os.wait()\'',
  },
  {
    name: "delegate-merge",
    files: {},
    goal: "Start two clones: one is to write the word red to red.txt, and the other the word blue to blue.txt. Wait for them, then join the two files in both.txt",
    check: "test -s both.txt",
    verdict: "grep -q red red.txt && grep -q blue blue.txt && grep -q red both.txt && grep -q blue both.txt",
    solution: "echo red > red.txt; echo blue > blue.txt; cat red.txt blue.txt > both.txt",
    clones: 3,
  },
];

/** The files of a task, as commands that make them. */
export function setupOf({ files }: Task): string[] {
  return Object.entries(files).map(([path, text]) => {
    const mode = text.startsWith("#!") ? ` && chmod +x ${path}` : "";
    return `mkdir -p "$(dirname ${path})" && cat > ${path} <<'END'${mode}\n${text}END`;
  });
}
