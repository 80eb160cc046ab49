package health

import (
	"cmp"

	"halofy-agent/protocol"
)

func contentCodes() []Code {
	return []Code{
		{"content.synced", ok, ""},
		{"content.restart", ok, ""},
		{"content.unsupported", warning, "Nothing is wrong; the rest of the content is in place."},
		{"content.pending", warning, "Run `halofy-agent sync` once the server is reachable."},
		{"content.attention", failed, "Run `halofy-agent sync`, which names the file and what to do about it."},
	}
}

// content says nothing of hosts that are in order while nothing is published.
func (e exam) content(a Account) {
	for _, receipt := range a.Deliveries {
		var finding *protocol.Finding
		switch e.host = receipt.Host; {
		case receipt.State == protocol.NeedsAttention:
			finding = e.found("content.attention", "%s", receipt.Cause)
		case receipt.State == protocol.DeliveryPending:
			finding = e.found("content.pending", "%s", receipt.Cause)
		case receipt.State == protocol.Unsupported:
			finding = e.found("content.unsupported", "%s", receipt.Cause)
		case receipt.Version == "":
			continue
		case receipt.State == protocol.RestartRequired:
			finding = e.found("content.restart", "your organization's content is in place, for the next conversation")
		default:
			finding = e.found("content.synced", "your organization's content is in place")
		}
		finding.Remedy = cmp.Or(receipt.Remedy, finding.Remedy)
	}
}

// Receipts returns the account's receipts as the server gets them, with no word about a file.
func (a Account) Receipts() (receipts []protocol.Delivery) {
	for _, receipt := range a.Deliveries {
		receipts = append(receipts, receipt.Delivery)
	}
	return receipts
}
