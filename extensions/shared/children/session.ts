// A child's Pi session: the parent's providers, settings and policies, and none of its extensions or conversation.
import { parse } from "node:path";
import {
	type AgentSession,
	createAgentSession,
	DefaultResourceLoader,
	type ExtensionFactory,
	getAgentDir,
	type ModelRuntime,
	SessionManager,
	SettingsManager,
} from "@earendil-works/pi-coding-agent";
import type { Host } from "../capability.ts";
import type { Brief } from "../contract/children.ts";
import { projectRoot } from "../paths.ts";
import type { Child } from "./child.ts";
import { fence } from "./fence.ts";
import { toolsFor } from "./tools.ts";

/** Extensions of the runner's own, whose handlers come before and after those of the policies. */
export interface Around {
	before: ExtensionFactory;
	after: ExtensionFactory;
}

/** In the order that the parent has them. */
async function policiesFor({ bus }: Host, child: Child, brief: Brief, isSameProject: boolean) {
	const { place, withoutProject } = brief;
	const guard = await bus.ask("guard.child", { ...place, asker: child.name });
	return [
		await bus.ask("plan.forChild"),
		isSameProject && !withoutProject ? await bus.ask("memory.forChild") : undefined,
		guard ?? (place?.confined && place.root ? fence(place.root) : undefined),
	].filter((policy) => policy !== undefined);
}

export async function openSession(host: Host, child: Child, brief: Brief, around: Around): Promise<AgentSession> {
	const { pi, ctx } = host;
	const { instructions, withoutProject, project = ctx.cwd } = brief;
	const cwd = brief.cwd ?? (withoutProject ? parse(ctx.cwd).root : ctx.cwd);
	const isSameProject = projectRoot(project) === projectRoot(ctx.cwd);
	const settingsManager = SettingsManager.inMemory(
		{ ...pi.getSettings(), packages: [], extensions: [], cacheWarming: "off", steeringMode: "all" },
		{ projectTrusted: isSameProject && ctx.isProjectTrusted() },
	);
	const skills = isSameProject && !instructions ? pi.getCommands().filter(({ source }) => source === "skill") : [];
	const resourceLoader = new DefaultResourceLoader({
		cwd: project,
		agentDir: getAgentDir(),
		settingsManager,
		extensionFactories: [around.before, ...(await policiesFor(host, child, brief, isSameProject)), around.after],
		noExtensions: true,
		noSkills: true,
		noPromptTemplates: true,
		noThemes: true,
		noContextFiles: withoutProject,
		additionalSkillPaths: skills.map(({ sourceInfo }) => sourceInfo.path),
		// The plain option would take a text that names a file for that file's content.
		systemPromptOverride: (usual) => instructions ?? usual,
		...(withoutProject && { appendSystemPrompt: [] }),
	});
	await resourceLoader.reload();
	const { session } = await createAgentSession({
		...(await toolsFor(host, child.choice.model.id, brief)),
		cwd,
		resourceLoader,
		settingsManager,
		sessionManager: brief.session ?? SessionManager.inMemory(cwd),
		// Only the parent's runtime has the providers that extensions registered, and Pi has no public way to it.
		modelRuntime: (ctx.modelRegistry as unknown as { runtime: ModelRuntime }).runtime,
		model: { ...child.choice.model, maxTokens: brief.maxTokens ?? child.choice.model.maxTokens },
		thinkingLevel: child.choice.thinking,
	});
	await session.bindExtensions({ onError: ({ error }) => child.transcript.push({ kind: "failed", text: error }) });
	return session;
}
