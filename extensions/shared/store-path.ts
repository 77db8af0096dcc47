import { join } from "node:path";
import { getAgentDir } from "@earendil-works/pi-coding-agent";

/** A path in the folder where Pylon keeps everything it stores. */
export const storePath = (...parts: string[]): string => join(getAgentDir(), "pylon", ...parts);
