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

test.for([
  ["git push --force", "git push origin main --force", true],
  ["git push --force", "git -C a push -f", true],
  ["git push --force", "git push --force-with-lease", true],
  ["git push --force", "git push --follow-tags", false],
  ["git push --force", "git fetch --force", false],
  ["git push origin main", "git push -u origin main", true],
  ["rm -rf *", "rm -fr x", true],
  ["rm -rf *", "rm x -f -R", true],
  ["rm -rf *", "sudo rm --recursive --force x", true],
  ["rm -rf *", "rm -f x", false],
  ["rm -rf /", "rm a / -fr", true],
  ["rm -rf /", "rm -rf a", false],
  ["curl -X POST", "curl -XPOST u", true],
  ["kubectl delete --namespace prod", "kubectl delete pod x --namespace=prod", true],
  ["terraform apply -auto-approve", "terraform apply --auto-approve", true],
  ["/bin/rm", "rm x", true],
  ['git commit -m "wip"', "git commit -am wip", true],
  ["wipe", 'db__wipe "{}"', true],
])("%j is asked of %j: %s", ([pattern, command, isAsked]) => expect(needsConsent([pattern], command)).toBe(isAsked));
