/** What a tree has at one path. */
export interface Entry {
	/** A `skipped` file is only named: `id` changes when the file does, but its bytes are not stored. */
	kind: "file" | "link" | "skipped";
	/** Git's id for the bytes as they are on disk, or for a link's target. */
	id: string;
	/** A file's permission bits. */
	mode?: number;
}

/** Paths are relative to the root, with "/". A side is missing where the path did not exist. */
export interface Change {
	path: string;
	before?: Entry;
	after?: Entry;
}

export interface Skipped {
	path: string;
	reason: "secret" | "very large" | "unreadable";
}

export interface Snapshot {
	hash: string;
	skipped: Skipped[];
	declined?: undefined;
}

/** The folder is not one to capture, or the capture failed. The reason completes "because ...". */
export interface Declined {
	hash?: undefined;
	declined: string;
}

/** The size of a difference, in files and lines. */
export interface Extent {
	files: number;
	added: number;
	removed: number;
}
