// The two programs that can contain a command, and how each is told what it may touch.
import { readdirSync } from "node:fs";
import { entryAt } from "../paths/place.ts";

/** Everything else is read-only. A later mount wins over an earlier one. */
export interface Mount {
	path: string;
	mode: "write" | "read" | "hide";
}

export interface Backend {
	name: string;
	program: string;
	/** The arguments that go before the command. `emptyFile` stands in for hidden files. */
	arguments(mounts: Mount[], emptyFile: string): string[];
	fix: string;
}

/** Root keeps what ordinary work needs, and loses what could undo a mount. */
const ROOT_CAPABILITIES = ["CHOWN", "DAC_OVERRIDE", "FOWNER", "FSETID", "KILL", "SETGID", "SETUID", "NET_BIND_SERVICE"];

const bubblewrap: Backend = {
	name: "bubblewrap",
	program: "bwrap",
	fix: "Install the bubblewrap package, and allow it unprivileged user namespaces.",
	// Processes and the network are shared, so that one command can reach and stop the server of another.
	arguments(mounts, emptyFile) {
		const isRoot = process.getuid?.() === 0;
		const devices = readdirSync("/dev").filter((name) => /^(dri|kvm|kfd|dxg|nvidia.*)$/.test(name));
		const hiddenFolders = mounts.filter(({ mode, path }) => mode === "hide" && entryAt(path) === "folder");
		// In a user namespace root's files belong to nobody, and ssh refuses to start on such an included file.
		const sshIncludes = !isRoot && entryAt("/etc/ssh/ssh_config.d") ? ["--tmpfs", "/etc/ssh/ssh_config.d"] : [];
		return [
			// Chromium sets up its own sandbox by writing to /proc.
			...["--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc", ...sshIncludes],
			...devices.flatMap((name) => ["--dev-bind", `/dev/${name}`, `/dev/${name}`]),
			...mounts.flatMap((mount) => {
				const { path, mode } = mount;
				if (mode !== "hide") return [mode === "write" ? "--bind-try" : "--ro-bind-try", path, path];
				return hiddenFolders.includes(mount) ? ["--tmpfs", path] : ["--ro-bind", emptyFile, path];
			}),
			...hiddenFolders.flatMap(({ path }) => ["--remount-ro", path]),
			...(isRoot ? ["--cap-drop", "ALL", ...ROOT_CAPABILITIES.flatMap((name) => ["--cap-add", `CAP_${name}`])] : []),
			// With nothing else to write to, here-documents need the sandbox's own memory.
			...(mounts.some(({ mode }) => mode === "write") ? [] : ["--setenv", "TMPDIR", "/dev/shm"]),
			"--",
		];
	},
};

const seatbelt: Backend = {
	name: "Seatbelt",
	program: "/usr/bin/sandbox-exec",
	fix: "Seatbelt does not nest: start Pi outside any other sandbox.",
	arguments(mounts) {
		const rules = mounts.map(({ path, mode }) => {
			const where = `(subpath ${JSON.stringify(path)})`;
			// To Seatbelt, connecting to a socket such as the SSH agent's is no access to a file.
			if (mode === "hide") return `(deny file-read* file-write* ${where})(deny network-outbound ${where})`;
			if (mode === "read") return `(allow file-read* ${where})(deny file-write* ${where})`;
			// Like a mount point, it cannot itself be renamed or removed.
			return `(allow file-read* file-write* ${where})(deny file-write-unlink (literal ${JSON.stringify(path)}))`;
		});
		const streams = '(allow file-write* (regex #"^/dev/(null|zero|tty.*|ptmx|dtracehelper|fd/.*|std(out|err))$"))';
		// Bash puts a here-document in a file, in the first temporary folder that it may write to.
		const hereDocuments = '(allow file-write* (regex #"^/private/(tmp|var/tmp|var/folders/.+/T)(/sh-thd[^/]*)?$"))';
		return ["-p", ["(version 1)(allow default)(deny file-write*)", streams, hereDocuments, ...rules].join("\n")];
	},
};

export const BACKENDS: Partial<Record<NodeJS.Platform, Backend>> = { linux: bubblewrap, darwin: seatbelt };
