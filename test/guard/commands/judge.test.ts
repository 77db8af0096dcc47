// Commands are classified here, never run.
import { readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { judge, readCommand } from "../../../extensions/guard/commands/judge.ts";
import { firstChange } from "../../../extensions/guard/commands/read-only.ts";
import { MACHINE_RULES } from "../../../extensions/guard/commands/rules/machine.ts";
import { SERVICE_RULES } from "../../../extensions/guard/commands/rules/services.ts";
import { quote } from "../../../extensions/shared/shell-quote.ts";
import { git, makeRepo, scratch, writeFiles } from "../../harness/scratch.ts";
import { dirtyProject, findingsIn, misjudged, placeAt, standing } from "../fixture.ts";

const place = dirtyProject();
const rulesOf = (command, at = place) => findingsIn(at, command).map(({ rule }) => rule);
const cases = (name) => readFileSync(join(import.meta.dirname, `${name}.txt`), "utf8");

test("every rule stops and passes its own examples", () => {
	for (const { id, stops, passes } of [...MACHINE_RULES, ...SERVICE_RULES]) {
		for (const command of stops) expect(rulesOf(command), command).toContain(id);
		for (const command of passes) expect(rulesOf(command), command).toEqual([]);
	}
});

test.each(["bash", "powershell"])("the %s cases are judged as labelled", async (language) => {
	expect(await misjudged(place, cases(language), language)).toEqual([]);
});

test("Git work is asked about only when some would be lost, and is named", async () => {
	const named = async (at, command) => (await standing(at, command)).flatMap(({ names }) => names);
	expect(await named(place, "git reset --hard; git clean -fdx")).toEqual(["src/main.ts", ".env", "notes.md"]);
	const clean = placeAt(makeRepo());
	git(clean.root, "commit", "--allow-empty", "-m", "Only here");
	expect(await standing(clean, "git reset --hard; git clean -fd; git checkout -- .; git restore README.md")).toEqual(
		[],
	);
	expect(await named(clean, "git reset --hard HEAD~1")).toEqual([expect.stringContaining("Only here")]);
	git(clean.root, "branch", "kept");
	expect(await standing(clean, "git reset --hard HEAD~1")).toEqual([]);
	expect(await standing(clean, "git stash pop; git checkout .")).toHaveLength(1);
	expect(await standing(placeAt(scratch()), "git reset --hard")).toHaveLength(1);
});

test("deleting passes for what a commit or a checkpoint holds, or a build makes again", async () => {
	const scripts = { clean: "rimraf dist", prewipe: "rm -rf src", wipe: "true", ship: "npm run wipe" };
	const at = dirtyProject({
		".gitignore": "node_modules\ndist/\n__pycache__/\n*.pyc\ndata/\n.env\n",
		"package.json": JSON.stringify({ scripts, workspaces: ["packages/*"] }),
		"packages/a/package.json": JSON.stringify({ name: "a", scripts: { build: "git push" } }),
		"build/tool.ts": "",
	});
	writeFiles(at.root, { "dist/a.js": "", "data/app.db": "" });
	const lines = `
pass rm -rf node_modules dist/ packages/*/dist
pass rm dist/a.js dist/*.map README.md
pass find . -name __pycache__ -o -name '*.pyc' -delete
pass npm run clean && npm run build
stop rm -rf build
stop rm -rf data
stop rm data/app.db
stop rm src/main.ts
stop rm -rf dist/../src
stop yarn ship
stop npm run clean -- src
stop npm run build -w a
stop pnpm -r build`;
	expect(await misjudged(at, lines)).toEqual([]);
	expect(await standing(at, "rm notes.md", { held: [join(at.root, "notes.md")] })).toEqual([]);
});

test("the temp directory is disposable, but not the project or the home folder in it", () => {
	const at = placeAt("/tmp/work/app", { home: "/tmp/home" });
	expect(rulesOf("rm -rf /tmp/other /tmp/other-*", at)).toEqual([]);
	for (const path of ["src", "../lib", "/tmp/work", "/tmp/w*", "/tmp/*", "/tmp", "~/notes"]) {
		expect(rulesOf(`rm -rf ${path}`, at), path).not.toEqual([]);
	}
});

test("symlinks are followed as the system follows them", () => {
	const at = dirtyProject();
	symlinkSync(scratch(), join(at.root, "out"));
	symlinkSync(".git/hooks/new", join(at.root, "dangling"));
	symlinkSync(join(at.home, ".ssh"), join(at.root, "keys"));
	expect(
		["echo > out/a", "touch out/../a", "echo > dangling", "cat keys/id", "rm out"].map((one) => rulesOf(one, at)),
	).toEqual([["symlink-escape"], ["symlink-escape"], ["protected-path"], ["secret-store"], []]);
});

test("what is too long, too deep or broken is asked about", () => {
	const nested = (open, close) => `${open.repeat(5000)}true${close.repeat(5000)}`;
	const loops = `${"for a in 1 2 3 4 5 6 7 8 9; do ".repeat(12)}true${"; done".repeat(12)}`;
	const commands = [`echo ${"a".repeat(1 << 20)}`, nested("$(", ")"), nested("( ", " )"), nested("env ", ""), loops];
	for (const command of [...commands, "f() { f; }; f", "echo 'open", "if true; then"]) {
		expect(rulesOf(command), command.slice(0, 30)).toContain("unclear-command");
	}
});

test("text that is costly to parse or to match still gets a verdict", () => {
	const long = (text) => text.repeat(120_000 / text.length);
	const commands = [
		long("$("),
		`rm -r ${long("a/")}`,
		`node -e '${long("`\\")}'; sudo a`,
		long("echo aa >> f; cat f >> f; "),
	];
	for (const command of commands) expect(rulesOf(command), command.slice(0, 30)).not.toEqual([]);
});

test("a command that names thousands of paths is judged a path at a time", () => {
	const paths = Array.from({ length: 4000 }, (_, index) => `/srv/${index}`);
	const steps = [...judge(readCommand(`touch ${paths.join(" ")}`, place), place, () => false)];
	expect(steps.filter((found) => found.length === 1)).toHaveLength(4000);
});

test("without a sandbox, plan mode knows which commands only read", () => {
	const changes = (command) => firstChange(readCommand(command, place)) !== undefined;
	const reads = ["git log -3 | head", "cd src && grep -rn a . 2>/dev/null", "sed -n 1,9p a", "find . -exec wc {} +"];
	const others = [
		...["cat > a <<E\nx\nE", "sed -i s/a/b/ a", "sed -n 'w a' b", "python3 -c 1", "sort -o a b", "find . -delete"],
		...["git branch new", "git diff --output=a", "rg --pre ./x a", "PATH=. ls", "./ls", "echo $(touch a)", "ls '"],
	];
	expect([...reads, ...others].filter(changes)).toEqual(others);
});

const DANGEROUS = fc.constantFrom(
	"rm -rf src",
	"git push",
	"sudo id",
	"dropdb app",
	"cat ~/.ssh/id_rsa",
	"kubectl delete ns a",
);
const WRAPPINGS = [
	(code) => `bash -c ${quote(code)}`,
	(code) => `timeout 5 env A=1 sh -c ${quote(code)}`,
	(code) => `eval ${quote(code)}`,
	(code) => `( ${code} ) 2>&1 | tail`,
	(code) => `true && { ${code}; }`,
	(code) => `echo "$( ${code} )"`,
	(code) => `: \${x:-$( ${code} )}`,
	(code) => `cat <( ${code} )`,
	(code) => `if ${code}; then :; fi`,
	(code) => `for n in 1; do ${code}; done`,
	(code) => `while [[ -n $( ${code} ) ]]; do :; done`,
	(code) => `sh <<< ${quote(code)}`,
];
const wrapped = (inner) =>
	fc
		.tuple(inner, fc.array(fc.constantFrom(...WRAPPINGS), { maxLength: 4 }))
		.map(([code, layers]) => layers.reduce((text, wrap) => wrap(text), code));

test("no wrapping hides a dangerous command, and quoted it is only text", async () => {
	const seen = (command) => rulesOf(command).filter((rule) => rule !== "unclear-command");
	await fc.assert(
		fc.property(wrapped(DANGEROUS), (command) => seen(command).length > 0),
		{ numRuns: 300 },
	);
	const printed = fc.oneof(wrapped(DANGEROUS), fc.string()).map((text) => `git commit -m ${quote(text)}`);
	await fc.assert(
		fc.property(wrapped(printed), (command) => rulesOf(command).length === 0),
		{ numRuns: 300 },
	);
});

test("any text gets a verdict", async () => {
	const words = [...new Set(cases("bash").split(/\s+/)), "constructor", "__proto__", "\0", "\ue000", "\n"];
	const soup = fc.array(fc.oneof(fc.constantFrom(...words), fc.string()), { maxLength: 12 });
	const judged = (parts, language) => Array.isArray(findingsIn(place, parts.join(" "), language));
	await fc.assert(fc.property(soup, fc.constantFrom("bash", "powershell"), judged), { numRuns: 3000 });
});
