/** What doctor advises when a tree was declined for `reason`. */
export const remedyFor = (reason: string): string =>
	/no space left/i.test(reason)
		? "Free some space on that disk."
		: "Start Pi in a project's folder, with Git 2.31 or newer and its bulk in .gitignore.";
