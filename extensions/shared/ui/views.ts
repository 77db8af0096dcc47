// View models: plain data that says what to show, not how. Whoever draws one cleans its text.

export type Tone = "muted" | "accent" | "success" | "warning" | "error";
export type Mark = "bullet" | "pending" | "active" | "done" | "skipped" | "warning" | "failed";

export interface ListItem {
	text: string;
	mark?: Mark;
	/** Takes the place of the mark's symbol, such as "1.". */
	label?: string;
	/** Quiet text after it on the same line. */
	note?: string;
	/** Quiet text below it. */
	detail?: string;
}

export type Block =
	| { kind: "heading"; text: string }
	| { kind: "text"; text: string; tone?: Tone }
	| { kind: "markdown"; text: string }
	/** The exact thing, such as a command: wrapped, never cut. */
	| { kind: "code"; text: string }
	/** Lines that start with "+" or "-" are coloured. */
	| { kind: "diff"; text: string }
	| { kind: "fields"; rows: { label: string; value: string; tone?: Tone }[] }
	| { kind: "list"; items: ListItem[] }
	| { kind: "table"; columns: { title: string; align?: "right" }[]; rows: string[][] }
	/** A one-line bar chart that starts at zero. */
	| { kind: "chart"; values: number[]; caption: string };

/** With no blocks, it is one quiet line. */
export interface Report {
	title: string;
	subtitle?: string;
	tone?: Tone;
	blocks?: Block[];
}

/** A footer segment. */
export interface Status {
	text: string;
	tone?: Tone;
}

export interface Choice {
	id: string;
	label: string;
	/** The trade-off, or the exact scope of an "always". */
	detail?: string;
	/** Choosing it asks for a line of text, with this prompt. */
	prompt?: string;
}

export interface Card {
	kind: "card";
	/** The capability or child agent that asks. */
	asker: string;
	title: string;
	body: Block[];
	choices: Choice[];
	/** The id of the preselected choice. Default: the first. */
	initial?: string;
	dangerous?: boolean;
}

export interface Picker {
	kind: "picker";
	title: string;
	items: Omit<Choice, "prompt">[];
	initial?: string;
	/** Shown below the list for the item under the cursor. */
	preview?(id: string): Promise<Block[]>;
}

export interface TextField {
	kind: "input";
	title: string;
	hint?: string;
	initial?: string;
	/** For a password: Focus draws dots. Pi's plain input cannot, and says so. */
	masked?: boolean;
}

/** Rows to look through, however many. It has no reply. */
export interface Grid {
	kind: "grid";
	title: string;
	columns: { title: string; align?: "right" }[];
	rowCount: number;
	/** Asked only for the rows in sight. */
	rows(offset: number, limit: number): Promise<string[][]>;
}

export type Dialog = Card | Picker | TextField | Grid;

/** The choice or item taken, and the text typed. A dismissed dialog has no reply. */
export interface Reply {
	id?: string;
	text?: string;
}

/** What a tool may put in its result's `details` for its row in the transcript. Tools need no renderers. */
export interface RowDetails {
	/** The outcome in a few words, such as "3 checks passed". */
	summary?: string;
	/** In the format of Pi's `generateDiffString`. */
	diff?: string;
}
