// Playwright's accessibility tree as compact text: prose reads as prose, and only controls carry references.
import { oneLine } from "../../shared/text.ts";
import type { References } from "../outline.ts";

const FLAGS = ["checked", "pressed", "selected", "expanded", "disabled", "required", "invalid"] as const;

export interface AriaNode extends Partial<Record<(typeof FLAGS)[number], boolean | string>> {
	role: string;
	name?: string;
	text?: string;
	children?: (AriaNode | string)[];
	ref?: string;
	cursor?: string;
	level?: number;
	url?: string;
	placeholder?: string;
}

export interface Outline {
	lines: string[];
	/** For each line, Playwright's reference to the element that holds it. */
	holders: (string | undefined)[];
	/** Where links lead, by reference. */
	targets: Map<string, string>;
}

const words = (text: string) => new Set(text.split(" "));
const FIELDS = words("textbox searchbox spinbutton slider combobox");
const CONTROLS = words("button checkbox radio switch tab menuitem menuitemcheckbox menuitemradio option treeitem");
const INLINE = words("text emphasis strong code subscript superscript mark time insertion deletion img");
const UNSAID = words("generic paragraph list listitem rowgroup group heading row term definition caption separator");
const MOST_OPTIONS = 25;
const DEEPEST_INDENT = 8;
const HIDDEN = "••••";

const childrenOf = ({ children, text }: AriaNode) => children ?? (text ? [text] : []);
const quoted = (text: string | undefined) => text && JSON.stringify(text);
const spaced = (parts: (string | false | undefined)[]) => parts.filter(Boolean).join(" ");
const prose = (parts: string[]) => spaced(parts).replace(/ (?=[,.;:!?)](\s|$))/g, "");
export const everyNode = (nodes: (AriaNode | string)[]): AriaNode[] =>
	nodes.flatMap((node) => (typeof node === "string" ? [] : [node, ...everyNode(node.children ?? [])]));

/** What the fields hold. */
export const fieldTexts = (nodes: AriaNode[]): string[] =>
	everyNode(nodes).flatMap((node) =>
		FIELDS.has(node.role) ? childrenOf(node).filter((it) => typeof it === "string") : [],
	);

/** `secrets` are the values of password fields. With none given, every field is taken for one. */
export function outlineOf(roots: AriaNode[], references: References, secrets: Set<string> | undefined): Outline {
	const outline: Outline = { lines: [], holders: [], targets: new Map() };
	references.renew();
	for (const { ref } of everyNode(roots)) if (ref) references.keep(ref);

	// A label that wraps a field lends the field's value to the name of whatever it labels.
	const lent = fieldTexts(roots)
		.map(oneLine)
		.filter((text) => secrets?.has(text));
	const nameOf = ({ name }: AriaNode) =>
		name && lent.reduce((left, secret) => left.replaceAll(` ${secret} `, ` ${HIDDEN} `), ` ${name} `).trim();
	const isControl = (node: AriaNode) =>
		FIELDS.has(node.role) ||
		CONTROLS.has(node.role) ||
		node.role === "link" ||
		node.cursor === "pointer" ||
		(node.role === "generic" && node.name !== undefined);
	const isInline = (node: AriaNode | string): boolean =>
		typeof node === "string" || INLINE.has(node.role) || isControl(node);
	const inner = (node: AriaNode) => prose(childrenOf(node).map(inline)) || nameOf(node) || "";

	function fieldValue(node: AriaNode): string | undefined {
		const options = everyNode(node.children ?? []).filter(({ role, ref }) => role === "option" && !ref);
		if (options.length === 0) {
			const value = prose(childrenOf(node).map(inline));
			return value && `= ${secrets?.has(oneLine(value)) === false ? quoted(value) : HIDDEN}`;
		}
		const names = options.slice(0, MOST_OPTIONS).map(({ name }) => name);
		const more = options.length > MOST_OPTIONS ? `|… ${options.length - MOST_OPTIONS} more` : "";
		return `= ${quoted(options.find(({ selected }) => selected)?.name) ?? "none"} of ${names.join("|")}${more}`;
	}

	function control(node: AriaNode): string {
		const reference = node.ref && references.name(node.ref);
		const flags = FLAGS.map((flag) => node[flag] && (node[flag] === true ? flag : `${flag}=${node[flag]}`));
		if (FIELDS.has(node.role)) {
			return `[${spaced([node.role, quoted(nameOf(node) ?? node.placeholder), reference, ...flags, fieldValue(node)])}]`;
		}
		const [name, content] = [nameOf(node), inner(node)];
		const label = name && !content.includes(name) ? spaced([name, content]) : content;
		if (node.role !== "link") {
			return `[${spaced([node.role === "generic" ? "clickable" : node.role, label && `"${label}"`, reference, ...flags])}]`;
		}
		if (reference && node.url) outline.targets.set(reference, node.url);
		return `[${label}](${spaced([reference, ...flags])})`;
	}

	function inline(node: AriaNode | string): string {
		if (typeof node === "string") return node;
		if (isControl(node)) return control(node);
		if (node.role === "img") return node.name ? `(image: ${inner(node)})` : "";
		if (node.role === "deletion") return `~~${inner(node)}~~`;
		return node.role === "row" ? `| ${childrenOf(node).map(inline).join(" | ")} |` : inner(node);
	}

	function add(text: string, depth: number, holder: AriaNode) {
		if (!text) return;
		outline.lines.push(" ".repeat(Math.min(depth, DEEPEST_INDENT)) + oneLine(text));
		outline.holders.push(holder.ref);
	}

	function block(node: AriaNode, depth: number) {
		if (node.role === "heading") return add(`${"#".repeat(node.level ?? 2)} ${inner(node)}`, depth, node);
		// A table that holds tables lays out a page, and is no row of data.
		const isDataRow = node.role === "row" && !everyNode(childrenOf(node)).some(({ role }) => role === "table");
		if (isDataRow) return add(inline(node), depth, node);
		const isSaid = !UNSAID.has(node.role) || (node.role === "group" && node.name);
		if (isSaid) add(`${spaced([node.role, quoted(nameOf(node))])}:`, depth, node);
		const children = childrenOf(node).length > 0 || isSaid ? childrenOf(node) : [nameOf(node) ?? ""];
		// A label's text is already in its control's name.
		const names = new Set(children.map((child) => typeof child !== "string" && child.role !== "link" && child.name));
		const within = isSaid ? depth + 1 : depth;
		let [bullet, run] = [node.role === "listitem" ? "- " : "", [] as string[]];
		const flush = () => {
			const text = prose(run);
			add(text && bullet + text, within, node);
			[bullet, run] = [text ? "" : bullet, []];
		};
		for (const child of children) {
			if (typeof child === "string" || isInline(child)) {
				if (typeof child !== "string" || !names.has(child)) run.push(inline(child));
				continue;
			}
			flush();
			block(child, node.role === "listitem" && child.role === "list" ? within + 1 : within);
		}
		flush();
	}

	block({ role: "generic", children: roots }, 0);
	return outline;
}
