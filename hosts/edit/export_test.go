package edit

// BeforeWrite has f called between writing the ledger and writing a file.
func BeforeWrite(l *Ledger, f func()) { l.beforeWrite = f }
