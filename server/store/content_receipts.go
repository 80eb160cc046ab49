package store

import (
	"context"
	"slices"

	"halofy-agent/protocol"
	"halofy-agent/protocol/event"
	"halofy-agent/server/admin"
)

// Deliveries lists the receipts of each signed-in account, as its device last reported them.
func (s *Store) Deliveries(ctx context.Context, q admin.DeliveryQuery, p Paging) (admin.Page[admin.Deliveries], error) {
	c := s.reading(ctx)
	w, err := c.owned(`k`, q.Person, q.Team)
	if err != nil {
		return admin.Page[admin.Deliveries]{}, err
	}
	w.add(`k.revoked IS NULL`)
	page, err := listWhere(c, p, scanDeliveries, `SELECT k.id, k.public, k.consent, k.account, p.email, t.path, d.uid,
		h.seen, h.facts, h.report`+fromKeys+`JOIN health h ON h.device = d.id`, w, `k.id`)
	versions := contentVersions{}
	for i := 0; i < len(page.Items) && err == nil; i++ {
		account := &page.Items[i]
		account.Version, err = versions.of(c, account.Team)
		for n, receipt := range account.Hosts {
			if receipt.Version != account.Version {
				receipt.State, receipt.Reason = protocol.DeliveryPending, protocol.ReasonUnreported
				account.Hosts[n] = receipt
			}
		}
	}
	return page, err
}

func scanDeliveries(row scanner, d *admin.Deliveries) (id string, err error) {
	var key protocol.Key
	var consent protocol.Consent
	var facts protocol.Device
	var health admin.Health
	err = row.Scan(&id, &key, document{&consent}, &d.Account, &d.Person, &d.Team, &d.Device,
		instant{&d.Seen}, document{&facts}, document{&health})
	d.Hostname, d.Hosts = facts.Hostname, []protocol.Delivery{}
	if i := slices.IndexFunc(health.Accounts, func(a admin.Account) bool { return a.Key == key }); i >= 0 {
		consent, d.Hosts = health.Accounts[i].Consent, append(d.Hosts, health.Accounts[i].Deliveries...)
	} else {
		for _, host := range consent.Hosts {
			d.Hosts = append(d.Hosts,
				protocol.Delivery{Host: host, State: protocol.DeliveryPending, Reason: protocol.ReasonUnreported})
		}
	}
	d.Declined = !slices.Contains(consent.Categories, event.Delivery)
	d.Hosts = slices.DeleteFunc(d.Hosts, func(r protocol.Delivery) bool {
		return !r.Valid() || !consent.Covers(r.Host, event.Delivery)
	})
	return id, err
}
