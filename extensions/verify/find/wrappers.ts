// Maven's and Gradle's wrappers download their tool when it is missing, and have no switch against that.
import { quote } from "../../shared/shell-quote.ts";
import type { Folder } from "./folder.ts";

const WRAPPERS = {
	mvnw: { tool: "mvn", properties: ".mvn/wrapper/maven-wrapper.properties", home: "MAVEN_USER_HOME:-$HOME/.m2" },
	gradlew: {
		tool: "gradle",
		properties: "gradle/wrapper/gradle-wrapper.properties",
		home: "GRADLE_USER_HOME:-$HOME/.gradle",
	},
};
const DOWNLOAD = /^distributionUrl\s*=\s*http.*\/((?:apache-maven|gradle)-[\w.-]+)\.zip\s*$/m;
const KEPT_ELSEWHERE = /^distribution(Base\s*=\s*PROJECT|Path\s*=(?!\s*wrapper\/dists\s*$))/m;

/** The wrapper if there is one, with shell code that stops the check unless its tool has been downloaded. */
export function wrapped(folder: Folder, name: keyof typeof WRAPPERS): { program: string; before?: string } {
	const { tool, properties, home } = WRAPPERS[name];
	const program = folder.reach(name);
	if (!program) return { program: tool };
	const settings = folder.text(program.replace(name, properties));
	const version = DOWNLOAD.exec(settings)?.[1];
	if (!version || KEPT_ELSEWHERE.test(settings)) return { program };
	// Maven's newer wrapper leaves the suffix off.
	const names = new Set([version, name === "mvnw" ? version.replace(/-bin$/, "") : version]);
	const present = [...names].map((one) => `[ -d "\${${home}}/wrapper/dists/${one}" ]`);
	const advice = quote(`${version} is not installed. ${program} --version downloads it.`);
	return { program, before: [...present, `{ echo ${advice}; exit 127; }`].join(" || ") };
}
