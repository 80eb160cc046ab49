package store

import (
	"fmt"
	"strings"
)

// lossesNamed is how many of a batch's lost events its audit entry names.
const lossesNamed = 20

// Progress is what became of a batch's events. It is kept even if the rest of the batch fails.
type Progress struct {
	Done     int      // how many, from the first, need not be sent again
	Refused  []string // the ids of those among them that the sink refuses for good
	Rejected int64    // how many it acknowledged and yet dropped, without saying which
}

// noteLoss counts and audits the events that a sink will never have.
func (c conn) noteLoss(sink string, p *Progress) error {
	lost := int64(len(p.Refused)) + p.Rejected
	if lost == 0 {
		return nil
	}
	if err := c.exec(`UPDATE sinks SET lost = lost + $2, last_lost = $3 WHERE name = $1`, sink, lost, c.now); err != nil {
		return err
	}
	var causes []string
	if n := len(p.Refused); n > 0 {
		named := strings.Join(p.Refused[:min(n, lossesNamed)], ", ")
		causes = append(causes, fmt.Sprintf("%d refused for good (%s)", n, named))
	}
	if p.Rejected > 0 {
		causes = append(causes, fmt.Sprintf("%d acknowledged and dropped", p.Rejected))
	}
	return c.audit("server", "sink.loss", sink, strings.Join(causes, "; "))
}
