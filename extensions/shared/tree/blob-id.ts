import { createHash } from "node:crypto";

/** Git's id for these bytes. It stands apart from the store so that processes outside Pi can import it. */
export const blobId = (bytes: Uint8Array): string =>
	createHash("sha1").update(`blob ${bytes.length}\0`).update(bytes).digest("hex");
