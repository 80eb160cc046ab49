package shell

import (
	"path"
	"slices"
	"strings"
)

// Change is a file or folder that a command writes, moves, deletes or sets the permissions of.
type Change struct {
	Path string // as written
	Tree bool   // all that is below it goes too
}

// Changes returns the targets of a command's redirections, and the files that it changes if it is one of the common
// programs that do. Any other program may change what it likes.
func (c *Command) Changes() []Change {
	changes := changing(false, c.Writes...)
	switch name := strings.ToLower(c.Argv[0]); name {
	case "rm", "rmdir", "trash", "trash-put", "rimraf", "del", "erase", "rd", "ri", "remove-item":
		return append(changes, changing(true, c.operands("")...)...)
	case "tee", "sponge", "unlink", "vi", "vim", "nvim", "nano", "ed", "ex", "emacs", "sudoedit", "icacls", "takeown",
		"set-content", "add-content", "clear-content", "out-file", "new-item":
		return append(changes, changing(false, c.operands("-c")...)...)
	case "touch", "truncate", "shred":
		return append(changes, changing(false, c.operands("-s --size -r --reference -d --date -t -n")...)...)
	case "chmod", "chown", "chgrp", "chattr", "chflags", "setfacl":
		files := c.operands("")
		// The first operand is a mode or an owner, unless that was written like an option.
		if _, dashed := c.line("").value("-r -w -x -i -b --reference"); !dashed && len(files) > 0 {
			files = files[1:]
		}
		return append(changes, changing(false, files...)...)
	case "mv", "move", "move-item", "rename-item", "ren":
		return append(changes, c.copies(true, "-S --suffix")...)
	case "cp", "ln", "install", "copy", "copy-item", "ditto":
		return append(changes, c.copies(false, "-S --suffix -m --mode -o --owner -g --group")...)
	case "rsync", "scp":
		files := c.operands("-e --rsh --exclude --include --filter -i -F")
		return append(changes, arrivals(files)...)
	case "find", "gfind":
		return append(changes, c.found()...)
	default:
		return append(changes, changing(false, c.outputs(name)...)...)
	}
}

// outputs returns the files of the programs that change one only when an option says so.
func (c *Command) outputs(name string) []string {
	switch name {
	case "sed", "gsed", "perl", "ruby", "yq":
		line := c.line("-e --expression -f --file -I -M")
		if _, inPlace := line.value("-i --in-place --inplace"); !inPlace {
			return nil
		}
		files := slices.DeleteFunc(texts(line.operands), func(file string) bool { return file == "" })
		if _, given := line.value("-e --expression -f --file"); !given && len(files) > 1 {
			return files[1:] // the first is the script
		}
		return files
	case "dd":
		if at := slices.IndexFunc(c.Argv, func(arg string) bool { return strings.HasPrefix(arg, "of=") }); at > 0 {
			return []string{c.Argv[at][len("of="):]}
		}
	case "patch":
		return c.operands("-i --input -p -d")
	case "sort":
		return c.line("-o --output").values("-o --output")
	case "curl":
		return c.line(curlOptions).values("-o --output")
	case "wget":
		return c.line(wgetOptions).values("-O --output-document")
	case "unzip":
		return c.line("-d").values("-d")
	case "tar":
		line := c.line("-C --directory -f --file")
		if _, extracts := line.value("-x --extract"); extracts || len(c.Argv) > 1 && strings.HasPrefix(c.Argv[1], "x") {
			return line.values("-C --directory")
		}
	}
	return nil
}

// copies returns where cp and its kin put their files, and for a move also where those were.
func (c *Command) copies(moves bool, valued string) []Change {
	line := c.line(valued + " -t --target-directory")
	files := append(texts(line.operands), line.values("-t --target-directory")...)
	if moves && len(files) > 0 {
		return append(changing(true, files[:len(files)-1]...), arrivals(files)...)
	}
	return arrivals(files)
}

// arrivals returns the last of the files and, since that may be a folder, the name that each other would have in it.
func arrivals(files []string) []Change {
	if len(files) < 2 {
		return nil
	}
	target := files[len(files)-1]
	changes := changing(false, target)
	for _, file := range files[:len(files)-1] {
		if name := path.Base(strings.ReplaceAll(file, `\`, "/")); !strings.ContainsAny(name, "*?[") && name != ".." {
			changes = append(changes, Change{Path: target + "/" + name})
		}
	}
	return changes
}

// found returns what "find -delete" or "find -exec rm" removes. If it searches by name, that is taken to be right in
// each folder that it starts from. If it searches in any other way, only those folders are known.
func (c *Command) found() []Change {
	action := slices.IndexFunc(c.Argv, func(arg string) bool { return arg == "-delete" || arg == "-exec" })
	if action < 0 || c.Argv[action] == "-exec" && !slices.Contains(c.Argv[action:min(action+2, len(c.Argv))], "rm") {
		return nil
	}
	end := slices.IndexFunc(c.Argv, func(arg string) bool { return isOption(arg) && !listed("-H -L -P", arg) })
	roots, tests := slices.DeleteFunc(slices.Clone(c.Argv[1:end]), isOption), c.Argv[end:action]
	if len(roots) == 0 {
		roots = []string{"."}
	}
	if at := slices.IndexFunc(tests, func(arg string) bool { return listed("-name -iname", arg) }); at >= 0 {
		for i := range roots {
			roots[i] += "/" + c.Argv[end+at+1]
		}
		return changing(false, roots...)
	}
	choosy := func(arg string) bool { return isOption(arg) && !listed("-type -depth -mindepth", arg) }
	return changing(!slices.ContainsFunc(tests, choosy), roots...)
}

func changing(tree bool, paths ...string) []Change {
	var changes []Change
	for _, path := range paths {
		if path != "" {
			changes = append(changes, Change{path, tree})
		}
	}
	return changes
}
