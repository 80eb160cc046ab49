package shell

// Options that several rows share.
const (
	dockerOptions  = "-H --host -c --context --config -l --log-level --tlscacert --tlscert --tlskey -n --namespace"
	composeOptions = "-f --file -p --project-name --profile --env-file --project-directory --ansi --progress --parallel"
	execOptions    = "-e --env --env-file -u --user --detach-keys --index"
	runOptions     = execOptions + " -v --volume -p --publish --name --network --net --mount --entrypoint --platform" +
		" -l --label -m --memory --cpus --gpus -h --hostname --add-host --cap-add --cap-drop --device --dns --pull" +
		" --restart --security-opt --shm-size --tmpfs --ulimit --volumes-from --pid --ipc --userns --group-add" +
		" --log-driver --log-opt --runtime --expose --link -a --attach --cidfile --pids-limit --stop-signal --sysctl"
	kubeOptions = "-n --namespace --context --kubeconfig --cluster --user -s --server --token --as --as-group" +
		" --request-timeout -v"
	uvOptions = "--with -w --with-editable --with-requirements -p --python --project --package --extra --group" +
		" --only-group --no-group --env-file --index --index-url --default-index --extra-index-url --from --spec" +
		" --cache-dir --config-file --color"
	npmOptions = "-p --package -w --workspace --prefix --registry --cache --userconfig --loglevel"
)

// wrappers is every program that is followed to the command that it runs, besides those in interpreter.go.
var wrappers = []wrapper{
	// The shell's own.
	{names: []string{"command"}, inert: "-v -V", traits: inShell},
	{names: []string{"builtin", "noglob", "nocorrect"}, traits: inShell},
	{names: []string{"exec"}, valued: "-a"},

	// As another account.
	{
		names: []string{"sudo"}, chdir: "-D --chdir", login: "-s --shell -i --login", traits: assigns,
		valued: "-u --user -g --group -h --host -p --prompt -C --close-from -r --role -t --type -T --command-timeout" +
			" -U --other-user -R --chroot",
		inert: "-l --list -e --edit -V --version",
	},
	{names: []string{"doas"}, valued: "-u -a -C", inert: "-C", login: "-s"},
	{names: []string{"pkexec", "run0"}, valued: "-u --user -g --group --setenv", chdir: "-D --chdir", traits: opens},
	{
		names: []string{"su"}, valued: "-s --shell -g --group -G --supp-group -w --whitelist-environment",
		code: "-c --command --session-command", operands: many, traits: opens,
	},
	{names: []string{"runuser"}, valued: "-u --user -g -G -s", code: "-c --command", operands: many, traits: dashed},
	{names: []string{"sg"}, code: "-c", operands: 1, traits: joins},
	{names: []string{"gosu", "su-exec"}, operands: 1},

	// In other surroundings.
	{
		names: []string{"env", "genv"}, valued: "-u --unset -a --argv0 -P", code: "-S --split-string",
		chdir: "-C --chdir", traits: assigns,
	},
	{names: []string{"cross-env"}, traits: assigns},
	{names: []string{"nohup", "setsid", "busybox", "toybox", "unbuffer", "chronic", "fakeroot", "torsocks", "winpty"}},
	{names: []string{"timeout", "gtimeout"}, valued: "-s --signal -k --kill-after", operands: 1},
	{names: []string{"nice"}, valued: "-n --adjustment"},
	{names: []string{"ionice"}, valued: "-c --class -n --classdata", inert: "-p --pid"},
	{names: []string{"taskset", "chrt"}, inert: "-p --pid", operands: 1},
	{names: []string{"time", "gtime"}, valued: "-f --format -o --output"},
	{names: []string{"stdbuf"}, valued: "-i --input -o --output -e --error"},
	{names: []string{"caffeinate"}, valued: "-t -w"},
	{names: []string{"proxychains", "proxychains4"}, valued: "-f"},
	{names: []string{"xvfb-run"}, valued: "-n --server-num -s --server-args -e --error-file -f --auth-file"},
	{names: []string{"sshpass"}, valued: "-p -f -d -P"},
	{names: []string{"flock"}, valued: "-w --wait --timeout -E --conflict-exit-code", code: "-c --command", operands: 1},
	{names: []string{"script"}, valued: "-T -O -I -B -E", code: "-c --command", operands: 1, traits: stays},
	{names: []string{"strace", "ltrace"}, valued: "-e -o -p -s -u -E -P -a -b -I -S", traits: stays},
	{names: []string{"chroot"}, valued: "--userspec --groups", operands: 1, traits: stays | opens},
	{names: []string{"unshare"}, valued: "-S --setuid -G --setgid -R --root", chdir: "-w --wd", traits: stays | opens},
	{names: []string{"nsenter"}, valued: "-t --target -S --setuid -G --setgid", traits: stays | opens},
	{
		names: []string{"systemd-run"}, chdir: "--working-directory", traits: stays,
		valued: "-u --unit -p --property -E --setenv --uid --gid --slice --description --on-active --on-calendar -M -H",
	},

	// Repeatedly, or later.
	{names: []string{"watch"}, valued: "-n --interval -q --equexit", attached: "-d", traits: joins},
	{
		names: []string{"xargs", "gxargs"}, attached: "-i -e -l",
		valued: "-a --arg-file -d --delimiter -E -I -J -L -n --max-args -P --max-procs -R -S -s --max-chars",
	},
	{
		names: []string{"parallel"}, traits: stays | opens,
		valued: "-j --jobs -P -n --max-args -N -L -S --sshlogin -a --arg-file -d --delimiter --colsep --delay --halt" +
			" --joblog --results --retries --timeout --workdir --tmpdir",
	},
	{names: []string{"at", "batch"}, valued: "-f -q -t", operands: many, traits: stays | opens},
	{names: []string{"screen"}, valued: "-S -c -e -h -p -T", inert: "-X -r -x --list", traits: stays},
	{names: []string{"tmux"}, valued: "-L -S -f", traits: stays | parent},
	{
		names:  []string{"tmux new", "tmux new-session", "tmux new-window", "tmux split-window"},
		valued: "-s -n -t -e -x -y -l -F", chdir: "-c", traits: stays | joins,
	},

	// On another machine, or in a container.
	{
		names: []string{"ssh"}, inert: "-N -V -G", operands: 1, traits: stays | joins | remote | opens,
		valued: "-B -b -c -D -E -e -F -I -i -J -L -l -m -O -o -P -p -Q -R -S -W -w",
	},
	{names: []string{"wsl"}, valued: "-d --distribution -u --user", chdir: "--cd", traits: stays | remote | opens},
	{names: []string{"docker", "podman", "nerdctl", "docker container"}, valued: dockerOptions, traits: stays | parent},
	{
		names:  []string{"docker compose", "docker-compose", "podman compose"},
		valued: composeOptions, traits: stays | parent,
	},
	{
		names: []string{
			"docker exec", "podman exec", "nerdctl exec", "docker container exec",
			"docker compose exec", "docker-compose exec", "podman compose exec",
			"docker run", "podman run", "nerdctl run", "docker container run",
			"docker compose run", "docker-compose run", "podman compose run",
		},
		valued: runOptions, chdir: "-w --workdir", operands: 1, traits: stays | remote,
	},
	{names: []string{"kubectl", "oc"}, valued: kubeOptions, traits: stays | parent},
	{
		names:  []string{"kubectl exec", "oc exec", "kubectl run", "kubectl debug"},
		valued: kubeOptions + " -c --container -f --filename", operands: many, traits: stays | remote | dashed,
	},

	// With a project's tools or secrets.
	{names: []string{"npm", "bun"}, valued: npmOptions, traits: stays | parent},
	{names: []string{"pnpm", "yarn"}, valued: "-C --dir --cwd -F --filter", traits: stays | parent},
	{
		names:  []string{"npx", "bunx", "pnpx", "npm exec", "npm x", "bun x"},
		valued: npmOptions, code: "-c --call", traits: stays | packaged,
	},
	{
		names:  []string{"pnpm exec", "pnpm dlx", "yarn exec", "yarn dlx"},
		valued: "-p --package", code: "-c --shell-mode", traits: stays | packaged,
	},
	{names: []string{"uv", "uv tool"}, valued: uvOptions + " --directory", traits: stays | parent},
	{
		names:  []string{"uv run", "uv tool run", "uvx", "pipx run"},
		valued: uvOptions, chdir: "--directory", traits: stays | packaged,
	},
	{
		names: []string{
			"pipx", "poetry", "pipenv", "pdm", "hatch", "pixi", "conda", "mamba", "micromamba", "bundle", "rbenv", "pyenv",
			"asdf", "mise", "direnv", "nix", "aws-vault", "op", "doppler", "dotenvx", "rustup",
		},
		valued: "-C --cd --directory", traits: stays | parent,
	},
	{
		names: []string{
			"poetry run", "pipenv run", "pdm run", "hatch run", "pixi run", "conda run", "mamba run", "micromamba run",
			"bundle exec", "rbenv exec", "pyenv exec", "asdf exec",
		},
		valued: "-n --name -p --prefix -e --environment", chdir: "--cwd", traits: stays,
	},
	{
		names:  []string{"mise exec", "mise x"},
		valued: "-j --jobs", code: "-c --command", chdir: "-C --cd", operands: many, traits: stays | dashed,
	},
	{
		names: []string{"aws-vault exec", "op run", "doppler run", "dotenvx run"},
		code:  "--command", operands: many, traits: stays | dashed,
	},
	{names: []string{"direnv exec", "rustup run"}, operands: 1, traits: stays},
	{names: []string{"nix-shell"}, code: "--run --command", operands: many, traits: stays},
	{names: []string{"git"}, valued: "-C -c --git-dir --work-tree --namespace", traits: stays | parent},
	{names: []string{"git submodule", "git bisect"}, traits: stays | parent},
	{names: []string{"git submodule foreach"}, traits: stays | joins},
	{names: []string{"git bisect run"}, traits: stays},
	{names: []string{"git rebase"}, attached: "-X -s -S", code: "-x --exec", operands: many, traits: stays},
}
