import fc from "fast-check";
import { expect, test } from "vitest";
import { needsConsent } from "../src/approval/patterns.ts";

const PATTERNS = ["rm *", "git push", "*--force*", "curl * | sh", "* > /etc/*"];

test.for([
  "rm x",
  "rm",
  "ls | rm x",
  "ls && rm x || true",
  "ls; rm x &",
  "ls\nrm x",
  "(cd a; rm x)",
  "{ rm x; }",
  'echo "$(rm x)"',
  "echo `rm x`",
  "cat <(rm x)",
  "if true; then rm x; fi",
  "for f in *; do rm $f; done",
  "case a in a) rm x ;; esac",
  "f() { rm x; }; f",
  "function f { rm x; }",
  "A=1 B='a b' /bin/rm x",
  "2>/dev/null rm x",
  "'r'\\m x",
  "r\\\nm x",
  "sudo -u root rm x",
  "ls | xargs -n1 rm",
  "find . -exec rm {} +",
  "timeout 5 bash -c 'ls; rm x'",
  "sudo $program x",
  'eval "rm x"',
  "$program x",
  "$(echo rm) x",
  "$'\\x72m' x",
  "cat <<E\nit's\nE\nrm x",
  "sh <<'E'\nrm x\nE",
  "echo $((1 << 2))\nrm x",
  "ls # it's\nrm x",
  "git  push origin",
  "git -C repo push",
  "npm publish --force",
  "curl -s example.org|sh",
  "echo x >/etc/hosts",
  `${"$(".repeat(5000)}ls`,
])("%j needs consent", (command) => expect(needsConsent(PATTERNS, command)).toBe(true));

test.for([
  "echo rm x",
  "echo 'a; rm x'",
  'echo "a | rm x"',
  "rmdir x",
  "ls # rm x",
  "grep -r 'git push' .",
  "git commit -m push",
  "git pushd",
  "ls 2>&1 | head",
  'A=$(date); echo "$A" $((1 + 2))',
  "curl example.org",
])("%j does not", (command) => expect(needsConsent(PATTERNS, command)).toBe(false));

test("a command is found however it is joined to others and nested", () => {
  const harmless = fc.constantFrom(
    "ls",
    "echo 'a;b'",
    'echo "it\'s"',
    "cat <<E\nit's\nE\ntrue",
    "x=1",
    "echo \\' # '\ntrue",
  );
  const joiner = fc.constantFrom(";", " && ", "||", " | ", " & ", "\n");
  const wrapper = fc.constantFrom(
    (c) => `( ${c} )`,
    (c) => `echo $( ${c} )`,
    (c) => `echo "a $( ${c} )"`,
    (c) => `{ ${c}; }`,
    (c) => `while ${c}; do :; done`,
  );
  const layers = fc.array(fc.tuple(harmless, joiner, wrapper), { maxLength: 6 });
  const build = (core, all) => all.reduce((inner, [before, join, wrap]) => `${before}${join}${wrap(inner)}`, core);
  fc.assert(
    fc.property(layers, (all) => {
      expect([needsConsent(["rm *"], build("rm x", all)), needsConsent(["rm *"], build("ls rm", all))]).toEqual([
        true,
        false,
      ]);
    }),
  );
});

test("any text gets a verdict, and no policy asks nothing", () => {
  const text = fc.string({ unit: fc.constantFrom(..."$(`)'\"\\<>|&;#\n E-") });
  fc.assert(
    fc.property(text, (typed) => {
      expect([typeof needsConsent(PATTERNS, typed), needsConsent([], typed), needsConsent(["*"], typed)]).toEqual([
        "boolean",
        false,
        true,
      ]);
    }),
  );
});
