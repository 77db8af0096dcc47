// node test/bench/ctags.ts FOLDER [--misses]: the share of Universal Ctags' functions, methods and types in a folder
// that Discover finds too, under the same name and around the same line. It needs `ctags` on the PATH.
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { declarationsIn } from "../../extensions/discover/parse/declarations.ts";
import { grammarOfPath } from "../../extensions/discover/parse/languages.ts";
import { readerOf } from "../../extensions/discover/parse/parser.ts";

const TYPES = "class struct union interface enum typedef trait";
const KINDS = {
	TypeScript: `function method generator alias ${TYPES}`,
	JavaScript: `function method generator getter setter ${TYPES}`,
	Python: "function member class",
	Go: "func methodSpec type talias struct interface",
	Rust: `function method ${TYPES}`,
	Java: `method annotation ${TYPES}`,
	C: `function ${TYPES}`,
	"C++": `function ${TYPES}`,
	"C#": `method ${TYPES}`,
	Ruby: "method singletonMethod class module",
	PHP: `function ${TYPES}`,
	Sh: "function",
};

const [folder, showMisses] = process.argv.slice(2);
if (!folder) throw new Error("Usage: node test/bench/ctags.ts FOLDER [--misses]");

const options = ["-R", "--links=no", "--output-format=json", "--fields=NFKnl", "--extras=-{anonymous}", "--sort=no"];
const tags = execFileSync("ctags", [...options, `--languages=${Object.keys(KINDS)}`, folder], { maxBuffer: 1 << 29 })
	.toString()
	.split("\n")
	.flatMap((line) => (line ? JSON.parse(line) : []))
	.filter(({ language, kind, path }) => KINDS[language]?.split(" ").includes(kind) && grammarOfPath(path));

// Ctags writes `operator ==`, `a.b` and `size` where Discover has `operator==`, `b` and `#size`.
const plain = (name) => name.replace(/[\s#]/g, "").replace(/^.*\.(?=\w)/, "");

/** Ctags takes `import { type Name }` for a type, and in JavaScript any object literal for a class. */
function isDeclared({ language, kind, name }, line) {
	if (language === "JavaScript" && kind === "class") return /\b(class|function)\b/.test(line);
	return kind !== "alias" || !new RegExp(`\\btype ${name.replaceAll("$", "\\$")}( as \\w+)?\\s*([,}]|$)`).test(line);
}

const figures = {};
for (const [path, expected] of Map.groupBy(tags, ({ path }) => path)) {
	const text = readFileSync(path, "utf8");
	const lines = text.split("\n");
	const declarations = declarationsIn(await readerOf(grammarOfPath(path)), text);
	const byName = Map.groupBy(declarations, ({ name }) => plain(name));
	for (const { language, name, kind, line } of expected.filter((tag) => isDeclared(tag, lines[tag.line - 1]))) {
		const isFound = byName.get(plain(name))?.some(({ start, end }) => start - 1 <= line && line <= end);
		figures[language] ??= { ctags: 0, found: 0 };
		const row = figures[language];
		row.ctags++;
		if (isFound) row.found++;
		else if (showMisses) console.log(`${path}:${line} ${kind} ${name}`);
		row.percent = +((100 * row.found) / row.ctags).toFixed(2);
	}
}
console.table(figures);
