package edit

// BeforeWrite has f called between writing the ledger and writing a file.
func BeforeWrite(l *Ledger, f func()) { l.beforeWrite = f }

// BeforeRename has f called between the last look at a file and its replacement.
func BeforeRename(l *Ledger, f func()) { l.beforeRename = f }
