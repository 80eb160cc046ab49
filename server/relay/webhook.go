package relay

import (
	"context"
	"encoding/json"
	"strconv"

	webhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"halofy-agent/server/admin"
	"halofy-agent/server/store"
)

// sendAlert follows the Standard Webhooks specification. The id is the same in every attempt.
func (r *Relay) sendAlert(ctx context.Context, to store.Target, alert admin.Alert) error {
	body, err := json.Marshal(alert)
	if err != nil {
		return err
	}
	signer, err := webhooks.NewWebhook(to.Secret)
	if err != nil {
		return err
	}
	now := r.store.Now()
	signature, err := signer.Sign(alert.ID, now, body)
	if err != nil {
		return err
	}
	_, err = r.post(ctx, to, map[string]string{
		"Content-Type":                  "application/json",
		webhooks.HeaderWebhookID:        alert.ID,
		webhooks.HeaderWebhookTimestamp: strconv.FormatInt(now.Unix(), 10),
		webhooks.HeaderWebhookSignature: signature,
	}, body)
	return err
}
