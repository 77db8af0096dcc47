import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { extension, ROOT } from "../harness/home.ts";
import { startPi } from "../harness/rpc.ts";

const PAGES = [
	"README.md",
	...readdirSync(join(ROOT, "docs")).flatMap((name) => (name.endsWith(".md") ? `docs/${name}` : [])),
];
const read = (page) => readFileSync(join(ROOT, page), "utf8");
const MANUAL = PAGES.map(read).join("\n");

const LIST_TOOLS = `export default (pi) => pi.registerCommand("list-tools", { handler: async (_, { ui }) =>
	ui.notify(pi.getAllTools().filter(({ sourceInfo }) => sourceInfo.source !== "builtin").map(({ name }) => name).join(" ")) });`;

test("every command with its actions, every tool and every setting is in the docs", async () => {
	const settings = Object.fromEntries(["advisor", "scout", "grunt"].map((role) => [`${role}.model`, "script/small"]));
	const pi = await startPi({ packages: [ROOT, extension(LIST_TOOLS)], settings });
	const { commands } = await pi.send({ type: "get_commands" });
	const forms = [];
	for (const { name } of commands.filter(({ sourceInfo }) => sourceInfo.path.startsWith(ROOT))) {
		forms.push(...(await pi.command(`/${name} help`)).match(/^\/[\w-]+( [a-z][\w-]*(?= ))?/gm));
	}
	const tools = (await pi.command("/list-tools")).split(" ");
	const keys = (await pi.command("/pylon settings --list")).match(/(?<=^• )\S+/gm);
	expect([forms, tools, keys].map(({ length }) => length > 15)).toEqual([true, true, true]);

	// A page may list actions as in "/ui enable|disable".
	const hasForm = (form) => new RegExp(`${form.replace(" ", " \\[?([\\w-]+\\\\?\\|)*")}\\b`).test(MANUAL);
	expect([
		...forms.filter((form) => !hasForm(form)),
		...[...tools, ...keys].filter((name) => !MANUAL.includes(`\`${name}`)),
	]).toEqual([]);
});

test("every link between pages leads somewhere, and the README lists every page", () => {
	const anchorsOf = (page) =>
		read(page)
			.match(/^#+ .*/gm)
			.map((heading) =>
				heading
					.toLowerCase()
					.replace(/^#+ |[^\w -]/g, "")
					.replaceAll(" ", "-"),
			);
	const broken = PAGES.flatMap((page) =>
		[...read(page).matchAll(/\]\((?!https?:)([^)#]*)#?([^)]*)\)/g)].flatMap(([link, path, anchor]) => {
			const target = path ? join(dirname(page), path) : page;
			return existsSync(join(ROOT, target)) && (!anchor || anchorsOf(target).includes(anchor))
				? []
				: `${page}: ${link}`;
		}),
	);
	expect(broken).toEqual([]);
	expect(PAGES.slice(1).filter((page) => !read("README.md").includes(`(${page})`))).toEqual([]);
});
