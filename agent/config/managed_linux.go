package config

func managed() []Source { return nil }
