// What a sandboxed command may write, and what it may not see.
import { mkdirSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { getPackageDir } from "@earendil-works/pi-coding-agent";
import { isWithin } from "../../shared/paths.ts";
import { codeOf } from "../../shared/text.ts";
import type { Call } from "../commands/call.ts";
import { entryAt, type Place, realPath } from "../paths/place.ts";
import {
	CACHES,
	cachePaths,
	HARMLESS_IN_SSH,
	locationsOf,
	PI_SECRETS,
	STORES,
	type Store,
	storePaths,
} from "../paths/stores.ts";
import type { Mount } from "./backends.ts";

export interface Grants {
	calls: Call[];
	logins: Store[];
	/** Secret paths that the user let this command read. */
	revealed: string[];
	/** Paths to keep read-only inside the writable folders. */
	locked: string[];
	readOnly: boolean;
}

const PYLON = join(import.meta.dirname, "../../..");
const MAC_TEMP = /^\/private\/var\/folders\/.+\/(?=T$)/;

/** They matter when the project is the home folder itself. */
const RUN_AT_LOGIN =
	".bashrc .bash_profile .profile .zshrc .zprofile .zshenv .gitconfig .config/git .config/fish .local/bin";

/** A cache that is not there yet could not be made from inside. */
function createCaches(calls: Call[], place: Place): void {
	const wanted = CACHES.filter(({ owners }) => calls.some(({ program }) => owners.has(program)));
	const paths = [".cache", ...wanted.flatMap(({ paths }) => paths)];
	for (const path of paths.filter((one) => process.platform === "darwin" || !one.startsWith("Library"))) {
		try {
			for (const folder of locationsOf(path, place).slice(-1)) mkdirSync(folder, { recursive: true });
		} catch (error) {
			// With a home that cannot be written, the tool fares inside as it would outside.
			if (!/^(EACCES|EROFS|EPERM|EEXIST|ENOTDIR)$/.test(codeOf(error) ?? "")) throw error;
		}
	}
}

export function mountsFor(place: Place, { calls, logins, revealed, locked, readOnly }: Grants): Mount[] {
	const { root, home, agentDir, temps, env } = place;
	const modes = new Map<string, Mount["mode"]>();
	const mount = (mode: Mount["mode"], paths: (string | undefined)[]) => {
		for (const path of paths) {
			const real = path && entryAt(path) && realPath(path);
			// A history file is often a link to /dev/null, which must stay what it is.
			if (real && entryAt(real) && !/^\/dev\/(?!shm)/.test(real)) modes.set(real, mode);
		}
	};
	const ssh = join(home, ".ssh");
	const granted = storePaths(logins, place);
	if (!readOnly) {
		createCaches(calls, place);
		mount("write", temps);
		// Pi loads compiled extensions from the two caches.
		const compiled = temps.flatMap((temp) => [join(temp, "jiti"), join(temp, "node-compile-cache")]);
		mount("read", [
			temps.includes(home) ? undefined : home,
			agentDir,
			...compiled,
			...RUN_AT_LOGIN.split(" ").map((name) => join(home, name)),
		]);
		// On macOS, compilers keep their caches beside the user's temp directory.
		const systemCaches = [env.XDG_RUNTIME_DIR, ...temps.map((temp) => MAC_TEMP.exec(temp)?.[0].concat("C"))];
		mount("write", [root, ...place.gitDirs, ...place.writable, ...cachePaths(place), ...systemCaches]);
		// Whoever works on Pi or Pylon themselves must be able to change them.
		const installed = [getPackageDir(), PYLON].filter((folder) => !isWithin(folder, root) && !isWithin(root, folder));
		mount("read", [...locked, ...place.readOnly, ...installed]);
	}
	const secrets = [...storePaths(STORES, place), ...PI_SECRETS.map((name) => join(agentDir, name))];
	const isRevealed = (path: string) =>
		revealed.some((shown) => isWithin(shown, realPath(path)) || isWithin(realPath(path), shown));
	const hidden = secrets.filter((path) => !granted.includes(path) && !isRevealed(path) && !isWithin(root, path));
	mount("hide", [...hidden, granted.includes(ssh) ? undefined : env.SSH_AUTH_SOCK]);
	const harmless =
		entryAt(realPath(ssh)) === "folder" && hidden.includes(ssh)
			? readdirSync(ssh).filter((name) => HARMLESS_IN_SSH.test(name))
			: [];
	mount(
		"read",
		harmless.map((name) => join(ssh, name)),
	);
	// Clients refresh their tokens in their own folders. Of ssh's files, only the list of hosts changes.
	const refreshed = granted.flatMap((path) =>
		path === ssh ? join(ssh, "known_hosts") : entryAt(path) === "file" ? [] : path,
	);
	if (!readOnly) mount("write", refreshed);

	const mounts = [...modes]
		.map(([path, mode]) => ({ path, mode }))
		.sort((one, other) => one.path.length - other.path.length);
	// Each mount costs time, so those that say what the folder above them says are left out. A Git folder stays,
	// because a mount point cannot be renamed.
	return mounts.filter(({ path, mode }, index) => {
		const above = mounts.slice(0, index).findLast((other) => isWithin(path, other.path))?.mode ?? "read";
		return mode !== above || place.gitDirs.includes(path);
	});
}
