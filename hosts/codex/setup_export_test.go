package codex

var WindowsCommand = windowsCommand
