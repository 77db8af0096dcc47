import type { Rule } from "./rule.ts";

const KUBECTL = "(kubectl|oc|k)";
const DOCKER = "(docker|podman|nerdctl)";
const TERRAFORM = "(terraform|tofu|terragrunt( run-all)?)";
const CLOUD_CHANGES =
	"stop|reset|submit|deallocate|restart|reboot|config-zip|resize|scale|patch|upgrade|restore|rollback|failover|swap|suspend|disable|enable|rebuild";
/** A task runner, or a framework's own command with or without its interpreter. */
const TASK = "\\S+( run| do| manage.py| artisan| \\S*console| \\S*rails)?";

/** Rules about other systems, for the commands whose verbs do not give them away. */
export const SERVICE_RULES: Rule[] = [
	{
		id: "publish-package",
		category: "publish",
		does: "changes a published package",
		starts: [
			"(npm|pnpm|yarn( npm)?|bun) (publish|unpublish|deprecate|(dist-tag|owner|access) (add|rm|set|grant|revoke))",
			"(cargo|gem) (yank|owner)|(semantic-release|release-it|np|goreleaser$)|(goreleaser|cargo|nx|rake|(npm|pnpm|yarn|bun)( run)?) release",
			"(release|ship)(\\.\\w+)?|(make|just|task) (release|ship)|(node|tsx|python|ruby) (\\S*/)?release\\.\\w+",
			"web-ext sign|fastlane( ios| android| mac)? (release|beta|deliver|supply|pilot)",
			"mvnw?( \\S+)* (release:(prepare|perform)|\\S+:release|jib:build)|gradlew?( \\S+)* \\S*(publish(?!\\w*MavenLocal)\\w*|jib)",
		],
		without: /^--(version|snapshot|skip[=-]publish|dry-run$)/,
		stops: ["npm deprecate left@1 old", "./gradlew clean publishAllPublicationsToCentral", "goreleaser release"],
		passes: ["npm dist-tag ls", "./gradlew publishToMavenLocal", "goreleaser release --snapshot"],
	},
	{
		id: "publish-by-flag",
		category: "publish",
		starts: [`${DOCKER} (buildx|(compose )?build)|buildctl build`],
		with: /^--push$|\b(type=registry$|type=registry,(?!ref)|push=true)/,
		stops: ["docker buildx build --push -t acme/app ."],
		passes: ["docker buildx build --load ."],
	},
	{
		id: "copy-image",
		category: "publish",
		starts: ["(skopeo|crane|oras|regctl image) (copy|cp|sync)"],
		without: /^(dir|oci|docker-archive):/,
		stops: ["crane cp acme/app:1 registry.example.com/app:1"],
		passes: ["skopeo copy docker://acme/app:1 dir:image"],
	},
	{
		id: "forge",
		category: "publish",
		does: "changes the repository on its host",
		starts: [
			"(gh|glab) ((pr|mr) (merge|create|close)|release (create|edit)|repo (create|archive|rename|edit|sync))",
			"(gh|glab) (workflow run|(secret|variable) set|gist create|snippet create)|svn (commit|ci)",
			"git (review|p4 submit|flow \\S+ publish|town (sync|ship|propose))|(gt|p4|sl pr) submit|gt ss|arc (land|diff)",
		],
		stops: ["glab mr merge 7", "gh gist create notes.md"],
		passes: ["gh pr list", "gh pr checkout 7", "gh run view 12 --log"],
	},
	{
		id: "forge-api",
		category: "resources",
		starts: ["(gh|glab) api|az rest"],
		with: /^(-X|--method=)?DELETE$/i,
		stops: ["gh api -X DELETE repos/acme/app/releases/1"],
		passes: ["gh api repos/acme/app/releases"],
	},
	{
		id: "change-cluster",
		category: "publish",
		does: "changes a running cluster",
		starts: [
			`${KUBECTL} (apply|create|replace|patch|edit|scale|set|drain|cordon|taint|expose|label|annotate)`,
			`${KUBECTL} rollout (restart|undo)|helm (install|upgrade|rollback)|helmfile (apply|sync)`,
			"argocd app (sync|rollback)|flux (bootstrap|reconcile)|nomad( job)? (run|stop)|skaffold run|istioctl install",
			`${DOCKER} service (create|update|scale|rollback)|eksctl (create|upgrade|scale)`,
		],
		stops: ["kubectl -n web scale deploy/api --replicas=0", "helm rollback api 3"],
		passes: ["kubectl rollout status deploy/api", "helm template api ./chart", "kubectl config set-context dev"],
	},
	{
		id: "change-infrastructure",
		category: "publish",
		does: "changes live infrastructure",
		starts: [
			`${TERRAFORM} (apply|import|taint|force-unlock|state (mv|push))|pulumi (up|update)`,
			"(vercel|vc)( promote| rollback| redeploy|$)|(railway|azd) up|az (webapp|containerapp) up|surge|gh-pages",
			"(heroku|dokku) (container:release|(releases:)?rollback|config:(un)?set|ps:(scale|stop|restart|rebuild)|restart|maintenance:on)",
			"cf (restage|restart|stop|scale)|(fly|flyctl) (apps|machines?) (restart|stop|update|run)|eb (create|restore|swap|setenv)",
			"(fly|flyctl) (launch|scale (count|vm|memory)|secrets (un)?set)|eas (submit|update)|wrangler (rollback|secret put)",
			"kamal (setup|rollback|(app|proxy|accessory) (boot|reboot|stop))|(nixos-rebuild|darwin-rebuild) (switch|boot)",
			"salt(-ssh|-call)?( \\S+)? (state\\.(apply|highstate|sls)|cmd\\.run)|puppet apply|chef-(client|solo)|colmena apply",
			"aws \\S+ (create|update|put|modify|stop|reboot|run|execute|attach|detach|restore|change)-\\S+",
			"aws \\S+ (release|(dis)?associate|(dis|en)able|cancel|abort|reset|replace|rotate|suspend|authorize|register|set|send|start(?!-(query|session|live-tail)))-\\S+",
			`(gcloud|az|doctl|hcloud)( (?!config|auth|components|account|extension|bicep)\\S+){1,4} ((create|update|set|add)(-\\S+)?|${CLOUD_CHANGES})`,
		],
		without: /^(--version|-v|--generate-cli-skeleton)$/,
		stops: ["pulumi up --yes", "aws lambda update-function-code --function-name api"],
		passes: ["pulumi preview", "vercel ls", "gcloud config set project demo"],
	},
	{
		id: "remote-services",
		category: "publish",
		does: "starts or stops a service on another computer",
		starts: [
			"(pm2|supervisorctl|forever) (start|stop|restart|reload)\\w*|nginx (reload|stop)",
			`${DOCKER}([ -]compose)? (up|down|stop|restart|kill)`,
		],
		remote: true,
		stops: ["ssh web1 pm2 reload api", "ssh web1 'docker compose up -d'"],
		passes: ["pm2 reload api", "ssh web1 pm2 list"],
	},
	{
		id: "run-playbook",
		category: "publish",
		does: "changes other computers",
		starts: ["ansible-(playbook|pull)"],
		without: /^(--check|-C|--syntax-check|--list-\w+)$/,
		stops: ["ansible-playbook site.yml"],
		passes: ["ansible-playbook site.yml --check"],
	},
	{
		id: "remove-volumes",
		category: "resources",
		does: "deletes containers' volumes or images",
		starts: [`${DOCKER}[ -]compose down`],
		with: /^(-[a-z]*v[a-z]*|--volumes|--rmi.*)$/,
		stops: ["podman compose -f dev.yml down -v"],
		passes: ["docker compose down"],
	},
	{
		id: "remove-resources",
		category: "resources",
		starts: [
			"trash-empty|(podman (system|machine) reset)|(pulumi|azd|railway) down|kubeadm reset|virsh (undefine|vol-wipe)",
			"(rustup|uv|poetry) self uninstall|docker swarm leave|nix-collect-garbage|(dvc|nix store) gc|vault (secrets|auth) disable|tmutil (delete|thin)\\w+",
			"(conda|mamba|micromamba) env remove|(xcrun )?simctl erase|vboxmanage unregistervm|wsl --unregister",
		],
		stops: ["conda env remove -n science", "kubeadm reset", "dvc gc -w"],
		passes: ["conda env list"],
	},
	{
		id: "reset-database",
		category: "database",
		starts: [
			"dropdb|dropuser|memc?flush|pg_dropcluster|pg_resetwal|rabbitmqctl (force_)?reset",
			`${TASK} (db:)?(db|database|pg|schema|ecto|migrate|migration)[:._ -](drop|reset|purge|wipe|fresh|refresh|rollback|revert|undo|down|truncate\\w*|seed:replant|schema:load)(:\\w+)*,?`,
			`${TASK} (doctrine:\\w+:drop|doctrine:fixtures:load|reset[_-]db|drop[_-]db|reset_schema)`,
			"(\\S+ \\S*manage.py|manage.py|django-admin) (flush|migrate \\S+ zero)",
			"(alembic|flask db) downgrade|flyway clean|liquibase (drop-?[aA]ll|rollback\\S*)|atlas schema clean",
			"(dbmate|goose|migrate|diesel|(cargo )?sqlx)( \\S+)* (down|down-to|drop|reset|redo|revert|rollback)|dotnet ef database (drop|update 0)",
		],
		stops: ["php artisan migrate:fresh --seed", "mix ecto.reset", "npm run db:reset", "supabase db reset"],
		passes: ["php artisan migrate", "alembic upgrade head", "python manage.py migrate", "rails db:migrate"],
	},
	{
		id: "reset-database-by-flag",
		category: "database",
		starts: ["prisma|drizzle-kit|pg_restore|mongorestore|mongoimport"],
		with: /^(--(force-reset|accept-data-loss|clean|drop)|-c)$/,
		stops: ["prisma db push --force-reset", "pg_restore --clean -d app dump.bin"],
		passes: ["pg_restore --list dump.bin"],
	},
	{
		id: "discard-in-other-vcs",
		category: "gitDiscard",
		does: "discards work under version control",
		starts: ["(hg|svn|sl|bzr|p4) (revert|strip|purge|rollback)|jj (abandon|restore)|bfg"],
		stops: ["hg revert --all", "svn revert -R ."],
		passes: ["hg status", "jj log"],
	},
	{
		id: "mirror-with-delete",
		category: "resources",
		starts: ["hg (up|update)|robocopy"],
		with: /^(-C|--clean|\/mir|\/purge)$/i,
		stops: ["robocopy empty site /MIR"],
		passes: ["hg update default"],
	},
	{
		id: "send-files",
		category: "upload",
		starts: ["(croc|wormhole) send|pastebinit|ssh-copy-id|sendmail|mailx?|mutt|ngrok (http|tcp)|cloudflared tunnel"],
		stops: ["croc send backup.zip", "mail -s log ops@example.com < app.log"],
		passes: ["croc --version"],
	},
];
