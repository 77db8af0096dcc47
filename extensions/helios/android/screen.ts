// UiAutomator2's XML as an outline of one app. What other apps show, and what fields hold, is left out.
import { XMLParser } from "fast-xml-parser";
import { oneLine } from "../../shared/text.ts";
import type { References } from "../outline.ts";
import type { Box } from "../pixels.ts";

export interface Element {
	box: Box;
	isField: boolean;
	xpath: string;
}

export interface Screen {
	lines: string[];
	/** By what they are, say and where they lie: an element that has moved or been recycled is another. */
	elements: Map<string, Element>;
	/** Those of every app, for covering in a screenshot. */
	fields: Box[];
	texts: { box: Box; text: string }[];
	/** The app's window. */
	box?: Box;
}

type Attributes = Partial<Record<string, string>>;
interface View {
	attributes: Attributes;
	children: View[];
}
type Parsed = { ":@"?: Attributes } & Record<string, unknown>;

const BOUNDS = /^\[(-?\d+),(-?\d+)\]\[(-?\d+),(-?\d+)\]$/;
const parser = new XMLParser({
	preserveOrder: true,
	ignoreAttributes: false,
	attributeNamePrefix: "",
	htmlEntities: true,
	ignoreDeclaration: true,
	maxNestedTags: 500,
});

const viewsOf = (nodes: Parsed[]): View[] =>
	nodes.map((node) => ({
		attributes: node[":@"] ?? {},
		children: viewsOf(Object.values(node).find(Array.isArray) ?? []),
	}));

function boxOf({ bounds = "" }: Attributes): Box | undefined {
	const [left = 0, top = 0, right = 0, bottom = 0] = BOUNDS.exec(bounds)?.slice(1).map(Number) ?? [];
	return right > left && bottom > top ? { left, top, right, bottom } : undefined;
}

const isField = (attributes: Attributes) =>
	/EditText|AutoComplete/.test(attributes.class ?? "") ||
	attributes.password === "true" ||
	attributes.editable === "true";

/** A field's description may repeat its value, so only its hint is used. */
function labelOf(attributes: Attributes): string {
	const parts = isField(attributes) ? [attributes.hint] : [attributes.text, attributes["content-desc"]];
	return oneLine([...new Set(parts)].join(" "));
}

const wordsIn = ({ attributes, children }: View): string[] => [
	labelOf(attributes),
	...(isField(attributes) ? [] : children.flatMap(wordsIn)),
];

function describe(attributes: Attributes, reference: string): string {
	const { text, hint, scrollable, checked, selected, enabled } = attributes;
	const [label, id] = [labelOf(attributes), attributes["resource-id"]?.split("/").at(-1)];
	const parts = [
		isField(attributes) ? "field" : attributes.class?.split(".").at(-1),
		label ? JSON.stringify(label) : id && `#${id}`,
		reference,
		scrollable === "true" && "scrollable",
		checked === "true" && "checked",
		selected === "true" && "selected",
		enabled === "false" && "disabled",
		isField(attributes) && text && text !== hint && "= ••••",
	];
	return `[${oneLine(parts.filter(Boolean).join(" "))}]`;
}

export function readScreen(xml: string, app: string, references: References): Screen {
	const screen: Screen = { lines: [], elements: new Map(), fields: [], texts: [] };
	references.renew();

	function visit(view: View, depth: number) {
		const { attributes, children } = view;
		const box = boxOf(attributes);
		if (box && isField(attributes)) screen.fields.push(box);
		else if (box) screen.texts.push({ box, text: [attributes.text, attributes["content-desc"]].join("\n") });
		const isOwn = box && attributes.package === app && attributes.displayed !== "false";
		const isControl =
			isField(attributes) || ["clickable", "checkable", "scrollable"].some((it) => attributes[it] === "true");
		const label = labelOf(attributes);
		if (isOwn) screen.box ??= box;
		if (isOwn && isControl) {
			const kind = attributes.class ?? "";
			// A list stays the same list as its rows go by.
			const words = attributes.scrollable === "true" ? [] : wordsIn(view);
			const key = JSON.stringify([kind, attributes["resource-id"], attributes.bounds, words]);
			const ofKind = /^[\w.$]+$/.test(kind) ? ` and @class='${kind}'` : "";
			const xpath = `//*[@package='${app}' and @bounds='${attributes.bounds}'${ofKind}]`;
			screen.elements.set(key, { box, isField: isField(attributes), xpath });
			screen.lines.push(" ".repeat(depth) + describe(attributes, references.name(key)));
		} else if (isOwn && label) screen.lines.push(" ".repeat(depth) + label);
		if (!isField(attributes)) for (const child of children) visit(child, isOwn && isControl ? depth + 1 : depth);
	}

	for (const view of viewsOf(parser.parse(xml))) visit(view, 0);
	return screen;
}
