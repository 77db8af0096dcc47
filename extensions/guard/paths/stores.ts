// Where programs keep logins and caches, relative to the home folder.
import { devNull } from "node:os";
import { delimiter, isAbsolute, join, relative, resolve, sep } from "node:path";
import { isWithin } from "../../shared/paths.ts";
import { names } from "../commands/call.ts";
import type { Place } from "./place.ts";

export interface Store {
	paths: string[];
	/** The programs that log in with it. */
	owners: ReadonlySet<string>;
}

const store = (paths: string, owners = "-"): Store => ({ paths: paths.split(/,\s*/), owners: names(owners) });

/** A path in the folder that each system has for programs' settings. */
const inAppFolders = (path: string) =>
	[".config", "Library/Application Support", "AppData/Roaming"].map((folder) => `${folder}/${path}`).join();

const NODE_MANAGERS = "npm npx pnpm pnpx yarn bun bunx deno corepack";
const PYTHON_MANAGERS = "pip uv uvx poetry pdm pipenv pipx hatch twine conda mamba micromamba";
const KUBERNETES = "kubectl oc helm helmfile kustomize k9s stern flux argocd skaffold tilt kind minikube";
const PROVISIONERS = "terraform tofu terragrunt pulumi packer ansible ansible-playbook sops";

export const STORES = [
	store(".ssh", "git ssh scp sftp rsync ssh-add ssh-keygen ssh-copy-id gh glab ansible ansible-playbook"),
	store(".gnupg, AppData/Roaming/gnupg", "gpg gpg2 gpgconf sops"),
	store(".git-credentials, .config/git/credentials", "git"),
	store(".netrc, _netrc", `git go heroku ${PYTHON_MANAGERS}`),
	store(".config/gh, AppData/Roaming/GitHub CLI", "gh git"),
	store(".config/glab-cli, .config/hub", "glab hub git"),
	store(".aws", `aws sam cdk serverless sls eksctl amplify copilot ${PROVISIONERS}`),
	store(".config/gcloud, AppData/Roaming/gcloud, .boto", `gcloud gsutil bq ${PROVISIONERS}`),
	store(".azure", `az azd func ${PROVISIONERS}`),
	store(".kube", `${KUBERNETES} eksctl`),
	store(".docker/config.json, .config/containers/auth.json", "docker docker-compose podman buildah skopeo helm"),
	store(
		`.terraform.d/credentials.tfrc.json, AppData/Roaming/terraform.d/credentials.tfrc.json, .terraformrc,
		.pulumi/credentials.json`,
		PROVISIONERS,
	),
	store(".npmrc, .yarnrc.yml, .bunfig.toml", NODE_MANAGERS),
	store(`.pypirc, ${inAppFolders("pypoetry/auth.toml")}`, PYTHON_MANAGERS),
	store(".cargo/credentials.toml, .cargo/credentials", "cargo"),
	store(".gem/credentials, .local/share/gem/credentials, .bundle/config", "gem bundle"),
	store(".m2/settings.xml, .m2/settings-security.xml, .gradle/gradle.properties", "mvn mvnw gradle gradlew"),
	store(".composer/auth.json, .config/composer/auth.json", "composer"),
	store(".pgpass, AppData/Roaming/postgresql/pgpass.conf", "psql pg_dump pg_dumpall pg_restore createdb dropdb pgcli"),
	store(".my.cnf, .mylogin.cnf", "mysql mariadb mysqldump mysqladmin"),
	store(".vault-token", "vault"),
	store(".config/op", "op"),
	store(inAppFolders("sops/age"), "sops"),
	store(".config/rclone, AppData/Roaming/rclone, .s3cfg", "rclone s3cmd"),
	store(inAppFolders("doctl"), "doctl"),
	store(".config/hcloud", "hcloud"),
	store(".oci", "oci"),
	store(".fly/config.yml", "fly flyctl"),
	store(".wrangler/config, .config/.wrangler/config, Library/Preferences/.wrangler/config", "wrangler"),
	store(`.local/share/com.vercel.cli, ${inAppFolders("com.vercel.cli")}`, "vercel"),
	store(".config/netlify, Library/Preferences/netlify, AppData/Roaming/netlify", "netlify"),
	store(".config/configstore/firebase-tools.json", "firebase"),
	store(".config/stripe", "stripe"),
	store(".databrickscfg", "databricks"),
	store(".cache/huggingface/token, .huggingface/token", "hf huggingface-cli"),
	store(".password-store, .local/share/keyrings"),
	store("Library/Keychains", "git gh glab docker codesign xcodebuild"),
	store(".claude/.credentials.json, .codex/auth.json, .config/github-copilot"),
	store(".bash_history, .zsh_history, .psql_history, .mysql_history, .zsh_sessions"),
	store("AppData/Roaming/Microsoft/Windows/PowerShell/PSReadLine"),
	store(`.mozilla, .thunderbird, .config/google-chrome, .config/chromium, .config/BraveSoftware, .config/vivaldi,
		.config/microsoft-edge, .config/opera, snap/firefox, snap/chromium, Library/Safari, Library/Cookies,
		Library/Application Support/Google/Chrome, Library/Application Support/Firefox,
		Library/Application Support/BraveSoftware, Library/Application Support/Microsoft Edge,
		AppData/Local/Google/Chrome, AppData/Local/Microsoft/Edge, AppData/Roaming/Mozilla`),
];

/** In Pi's own folder. */
export const PI_SECRETS = [
	"auth.json",
	"oauth.json",
	"mcp-auth.json",
	"mcp.json",
	"models.json",
	"pylon/guard/mask-key",
];

/** Folders that tools fill again by themselves. */
export const CACHES = [
	store(".cache, Library/Caches"),
	store(".cache/pip", "pip"),
	store(".cache/uv", "uv uvx"),
	store(".npm, .node-gyp", NODE_MANAGERS),
	store(".local/share/pnpm/store, .local/state/pnpm, Library/pnpm/store, .pnpm-store", "pnpm pnpx"),
	store(".yarn/berry", "yarn"),
	store(".bun/install/cache", "bun bunx"),
	store(".cargo/registry, .cargo/git", "cargo"),
	store("go/pkg, go/pkg/mod, .cache/go-build", "go"),
	store(".m2/repository, .m2/wrapper", "mvn mvnw"),
	store(
		".gradle/caches, .gradle/daemon, .gradle/wrapper, .gradle/native, .gradle/jdks, .gradle/workers, .gradle/.tmp",
		"gradle gradlew",
	),
	store(".ivy2, .sbt/boot", "sbt"),
	store(".nuget/packages, .local/share/NuGet, .dotnet", "dotnet"),
	store(".local/share/uv/python", "uv uvx"),
	store(".local/share/virtualenvs", "pipenv"),
	store(".bundle/cache, .gem/specs", "bundle gem"),
	store(".composer/cache", "composer"),
	store(".pub-cache", "dart flutter"),
	store(".hex, .mix", "mix"),
	store(".docker/buildx", "docker"),
	store(".ccache", "ccache"),
	store("Library/Developer/Xcode/DerivedData, Library/org.swift.swiftpm", "swift xcodebuild"),
];

export const HARMLESS_IN_SSH = /^(.*\.pub|known_hosts.*|config|config\.d|authorized_keys|allowed_signers)$/;
const SYSTEM_SECRETS =
	/^\/(private\/)?(etc\/(g?shadow|ssl\/private|ssh\/ssh_host_\w+_key$)|proc\/[^/]+\/environ|(var\/)?run\/secrets)/;
const ANY_HOME = /^(\/root|\/home\/[^/]+|([a-z]:)?[\\/]Users[\\/][^\\/]+)(?=[\\/]|$)/i;

/** The variables that move a cache or a login elsewhere, as container images often do. */
const MOVERS = Object.entries({
	".cache": "XDG_CACHE_HOME",
	".config": "XDG_CONFIG_HOME",
	".local/share": "XDG_DATA_HOME",
	".cache/pip": "PIP_CACHE_DIR",
	".cache/uv": "UV_CACHE_DIR",
	".cache/go-build": "GOCACHE",
	go: "GOPATH",
	"go/pkg/mod": "GOMODCACHE",
	".npm": "NPM_CONFIG_CACHE",
	".cargo": "CARGO_HOME",
	".gradle": "GRADLE_USER_HOME",
	".nuget/packages": "NUGET_PACKAGES",
	".pub-cache": "PUB_CACHE",
	".ccache": "CCACHE_DIR",
	".gnupg": "GNUPGHOME",
	".netrc": "NETRC",
	".config/gh": "GH_CONFIG_DIR",
	".aws/credentials": "AWS_SHARED_CREDENTIALS_FILE",
	".config/gcloud": "CLOUDSDK_CONFIG",
	".config/gcloud/application_default_credentials.json": "GOOGLE_APPLICATION_CREDENTIALS",
	".azure": "AZURE_CONFIG_DIR",
	".kube/config": "KUBECONFIG",
	".docker": "DOCKER_CONFIG",
	".npmrc": "NPM_CONFIG_USERCONFIG",
	".pgpass": "PGPASSFILE",
	".password-store": "PASSWORD_STORE_DIR",
});

const isLogin = (path: string) => STORES.some(({ paths }) => paths.includes(path));

/** Where a path of a store is by default, then where the environment has moved it. The last one is in use. */
export function locationsOf(path: string, { home, env }: Place): string[] {
	const moved = MOVERS.flatMap(([folder, variable]) => {
		const value = env[variable] ?? env[variable.toLowerCase()];
		// A variable names the store, a folder above it, or one file inside it.
		if (!value || !(`${path}/`.startsWith(`${folder}/`) || (isLogin(path) && folder.startsWith(`${path}/`)))) return [];
		const places = value.split(delimiter).filter((to) => isAbsolute(to) && to !== devNull);
		return places.toReversed().map((to) => resolve(to, `.${path.slice(folder.length)}`));
	});
	return [join(home, path), ...moved.filter((location) => !isWithin(home, location))];
}

export const storePaths = (stores: Store[], place: Place): string[] =>
	stores.flatMap(({ paths }) => paths.flatMap((path) => locationsOf(path, place)));

const RELATIVE = STORES.flatMap((owner) => owner.paths.map((path) => ({ owner, path: join(path) })));

/** A command may name thousands of paths, so what depends only on its place is worked out once. */
function perPlace<Value>(compute: (place: Place) => Value): (place: Place) => Value {
	const known = new WeakMap<Place, Value>();
	return (place) => {
		const value = known.get(place) ?? compute(place);
		known.set(place, value);
		return value;
	};
}

export const cachePaths = perPlace((place) => storePaths(CACHES, place));

const movedStores = perPlace((place) =>
	STORES.flatMap((owner) =>
		owner.paths.flatMap((path) => locationsOf(path, place).slice(1)).map((location) => ({ owner, location })),
	),
);

/** The secret store that holds `path` or, with `orBelow`, one that lies below it. */
export function storeAt(path: string, place: Place, orBelow = false): Store | undefined {
	const meets = (inner: string, secret: string) => isWithin(inner, secret) || (orBelow && isWithin(secret, inner));
	if (isWithin(path, place.root) && !isWithin(place.home, place.root)) return undefined;
	if (SYSTEM_SECRETS.test(path)) return store(path);
	if (meets(path, place.agentDir) && PI_SECRETS.some((name) => meets(path, join(place.agentDir, name)))) {
		return store(path);
	}
	const moved = movedStores(place).find(({ location }) => meets(path, location));
	if (moved) return moved.owner;
	const home = isWithin(path, place.home) ? place.home : ANY_HOME.exec(path)?.[0];
	if (!home) return undefined;
	const inHome = relative(home, path);
	const [first, second = ""] = inHome.split(sep);
	if (first === ".ssh" && HARMLESS_IN_SSH.test(second)) return undefined;
	return RELATIVE.find((entry) => meets(inHome, entry.path))?.owner;
}
