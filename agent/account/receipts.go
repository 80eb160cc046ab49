package account

import (
	"encoding/json"
	"os"
	"sync"

	"halofy-agent/protocol/event"
)

// maxReceipts is the size at which the file is renamed to make room for a new
// one. The two hold several thousand decisions.
const maxReceipts = 1 << 20

// receipts is the log of decisions that no consent covers. It holds no content,
// and never leaves the device.
type receipts struct {
	path string

	mu   sync.Mutex
	file *os.File
	size int64
}

// add appends a receipt, if there is one. A full disk loses it and nothing else.
func (r *receipts) add(receipt *event.Event) {
	if receipt == nil {
		return
	}
	line, _ := json.Marshal(struct {
		Version int `json:"version"`
		*event.Event
	}{1, receipt})

	r.mu.Lock()
	defer r.mu.Unlock()
	if r.size >= maxReceipts {
		_ = r.file.Close()
		_ = os.Rename(r.path, r.path+".1")
		r.file, r.size = nil, 0
	}
	if r.file == nil {
		file, err := os.OpenFile(r.path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
		if err != nil {
			return
		}
		if info, err := file.Stat(); err == nil {
			r.size = info.Size()
		}
		r.file = file
	}
	n, _ := r.file.Write(append(line, '\n'))
	r.size += int64(n)
}

func (r *receipts) close() error {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.file == nil {
		return nil
	}
	return r.file.Close()
}
