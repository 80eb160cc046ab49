package queue

// Decrypt returns the bodies of the records in a file.
func Decrypt(key, data []byte) (text string) {
	c, _ := newCodec(key)
	for _, r := range c.decode(data).records {
		text += string(r.body)
	}
	return text
}

// Synced reports whether every write has been handed to fsync.
func (q *Queue) Synced() bool {
	q.mu.Lock()
	defer q.mu.Unlock()
	return !q.dirty
}

// StallSync acts as an fsync that lasts until release is called.
func (q *Queue) StallSync() (release func()) {
	q.syncing.Lock()
	return q.syncing.Unlock
}
