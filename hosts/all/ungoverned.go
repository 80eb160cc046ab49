package all

import "halofy-agent/hosts"

// Ungoverned lists the coding agents that are looked for, and have no adapter. They
// are known by where they lie, and are never run.
func Ungoverned() []hosts.Spec {
	const apps, bundle = hosts.InApplications, "../Info.plist"
	return []hosts.Spec{
		{
			Name: "antigravity", Title: "Antigravity",
			Program: hosts.Program{Command: "agy", NeverRun: true, Layouts: []hosts.Layout{
				{Name: "editor", Below: apps, Path: "Antigravity*.app/Contents/MacOS/*", Manifest: bundle},
				{Name: "editor", Below: apps, Path: "Antigravity*/Antigravity*"},
				{Name: "editor", Below: apps, Path: "antigravity/antigravity"},
				{Name: "editor", Below: apps, Path: "antigravity-ide/antigravity-ide"},
			}},
			Limits: []string{"Its hooks cannot block a prompt or tell usage, and no answer to a tool is known to be neutral."},
		},
		{
			Name: "claude-desktop", Title: "Claude Desktop",
			Program: hosts.Program{Command: "claude-desktop", NeverRun: true, Layouts: []hosts.Layout{
				{Name: "desktop", Below: apps, Path: "Claude.app/Contents/MacOS/Claude", Manifest: bundle},
				{Name: "desktop", Below: apps, Path: "AnthropicClaude/app-{version}/claude"},
				{Name: "desktop", Below: apps, Path: "WindowsApps/Claude_{version}*/app/claude"},
			}},
			Limits: []string{"Its chats have no hooks."},
		},
		{
			Name: "chatgpt", Title: "ChatGPT",
			Program: hosts.Program{NeverRun: true, Layouts: []hosts.Layout{ // many unrelated commands have its name
				{Name: "desktop", Below: apps, Path: "ChatGPT.app/Contents/MacOS/ChatGPT", Manifest: bundle},
				{Name: "desktop", Below: apps, Path: "WindowsApps/OpenAI.ChatGPT-Desktop_{version}*/app/ChatGPT"},
			}},
			Limits: []string{"Its chats have no hooks."},
		},
	}
}
