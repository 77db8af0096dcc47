/** A file as it was just after a shell command printed some of it. */
export interface PrintedFile {
	fingerprint: string;
	lineCount?: number;
}

/** What Sieve adds to the `details` of a tool result. The model never sees it. */
export interface SieveDetails {
	sieve?: {
		version: 1;
		/** The tag of the file after one of Pi's own file tools. Empty when it could not be taken. */
		fingerprint?: string;
		/** By absolute path. */
		printed?: Record<string, PrintedFile>;
		/** The result as it was before it was trimmed, and the name under which it is recalled. */
		original?: string;
		handle?: string;
		/** Pi's file of the whole output, when the result was made from that. */
		log?: string;
	};
}
