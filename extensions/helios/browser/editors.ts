// Playwright leaves out the text that stands directly in an editable element with the role of a text box.
import type { Page } from "playwright-core";
import { oneLine } from "../../shared/text.ts";
import { type AriaNode, everyNode } from "./tree.ts";

const PATIENCE_MS = 2000;

interface Editor {
	matches(selector: string): boolean;
	childNodes: Iterable<{ nodeName: string; nodeValue: string | null }>;
	innerText: string;
}

/** It runs in the page. */
function omittedText(box: Editor): string | undefined {
	if (box.matches("input, textarea")) return undefined;
	const hasOwn = [...box.childNodes].some(({ nodeName, nodeValue }) => nodeName === "#text" && nodeValue?.trim());
	// biome-ignore lint/performance/useDomNodeTextContent: only this keeps lines apart
	return hasOwn ? box.innerText : undefined;
}

/** Gives such text boxes in the tree their whole text. */
export async function addEditorTexts(page: Page, roots: AriaNode[]): Promise<void> {
	async function complete(node: AriaNode) {
		if (node.role !== "textbox" || !node.ref) return;
		const text = await page.getByRef(node.ref).evaluate(omittedText, undefined, { timeout: PATIENCE_MS });
		if (text) node.children = [oneLine(text)];
	}
	// One that has gone meanwhile stays as it is.
	await Promise.allSettled(everyNode(roots).map(complete));
}
