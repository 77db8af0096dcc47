// What Pi and the indexer process say to each other.
import type { FileView } from "../../shared/numbered.ts";

/** A path of the project, and Git's id for its bytes: "" where that is not known yet, `null` where it is gone. */
export type Listed = [path: string, id: string | null];

/** `within` is the readings of the call's `path`, relative to the root. The first that covers a file counts. */
export interface Search {
	query: string;
	within?: string[];
}

export interface SymbolSearch extends Search {
	kind?: string;
	language?: string;
	body?: boolean;
}

export interface Answer {
	text: string;
	summary: string;
	view?: FileView;
}

export interface Status {
	files: number;
	pending: number;
	declarations: number;
	/** Counts by reason. */
	skipped: Record<string, number>;
	/** Of the database, which all projects share. */
	bytes: number;
}

export interface Requests {
	open(root: string, database: string): void;
	/** An earlier part of the list of the next `update`. */
	stage(listed: Listed[]): void;
	/** With `isWhole`, paths that are not listed are gone. */
	update(listed: Listed[], isWhole: boolean): void;
	symbols(search: SymbolSearch): Answer;
	outline(within: string[]): Answer;
	text(search: Search): Answer;
	graph(search: Search): Answer;
	status(): Status;
	/** Answers when every file is indexed. */
	finish(): Status;
	/** Drops what is stored about this project's files. */
	forget(): void;
	/** Returns how many stored files were dropped. */
	prune(): number;
}

export interface Request {
	id: number;
	name: keyof Requests;
	args: unknown[];
}

export type Message = { id: number; result?: unknown; error?: string } | { percent: number };
