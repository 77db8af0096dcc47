/** The grammar of each file extension. C is read with C++'s grammar. */
const EXTENSIONS = {
	typescript: "ts mts cts",
	tsx: "tsx",
	javascript: "js mjs cjs jsx",
	python: "py pyi",
	go: "go",
	rust: "rs",
	java: "java",
	cpp: "c h cc cpp cxx c++ hh hpp hxx inl ipp",
	"c-sharp": "cs",
	ruby: "rb rake gemspec",
	php: "php",
	bash: "sh bash zsh bats",
};
export type Grammar = keyof typeof EXTENSIONS;

const GRAMMARS = new Map(
	Object.entries(EXTENSIONS).flatMap(([grammar, list]) => list.split(" ").map((end) => [end, grammar as Grammar])),
);

const INTERPRETERS: [RegExp, Grammar][] = [
	[/^#!.*\b(ba|z|da|k)?sh\b/, "bash"],
	[/^#!.*\bpython/, "python"],
	[/^#!.*\bnode\b/, "javascript"],
	[/^#!.*\bruby\b/, "ruby"],
];

const extensionOf = (path: string) => path.slice(path.lastIndexOf(".") + 1).toLowerCase();

export const grammarOfPath = (path: string): Grammar | undefined => GRAMMARS.get(extensionOf(path));

export const grammarOfScript = (text: string): Grammar | undefined =>
	INTERPRETERS.find(([line]) => line.test(text))?.[1];

const LANGUAGES: Record<string, Grammar[]> = {
	typescript: ["typescript", "tsx"],
	javascript: ["javascript"],
	python: ["python"],
	go: ["go"],
	rust: ["rust"],
	java: ["java"],
	c: ["cpp"],
	"c++": ["cpp"],
	"c#": ["c-sharp"],
	ruby: ["ruby"],
	php: ["php"],
	shell: ["bash"],
};
const ALIASES: Record<string, string> = { ts: "typescript", golang: "go", csharp: "c#" };

/** The grammars of a language, given by its name or by a file extension. */
export function grammarsNamed(language: string): Grammar[] {
	const name = language.trim().toLowerCase();
	const named = Object.entries(LANGUAGES).find(([known]) => known === name || known === ALIASES[name])?.[1];
	const grammar = grammarOfPath(name);
	if (named) return named;
	if (grammar) return [grammar];
	throw new Error(`There is no language "${language}". Use one of: ${Object.keys(LANGUAGES).join(", ")}.`);
}
