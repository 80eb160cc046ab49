package relay

import (
	"bytes"
	"compress/gzip"
	"context"
	"encoding/json"
	"errors"
	"strings"

	common "go.opentelemetry.io/proto/otlp/common/v1"
	logs "go.opentelemetry.io/proto/otlp/logs/v1"
	resource "go.opentelemetry.io/proto/otlp/resource/v1"
	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"

	"halofy-agent/protocol"
	"halofy-agent/protocol/event"
	"halofy-agent/server/admin"
	"halofy-agent/server/store"
)

// postEvents posts events as OTLP/HTTP logs. It returns how many the collector
// acknowledged and yet dropped, which OTLP forbids sending again.
func (r *Relay) postEvents(ctx context.Context, to store.Target, events []admin.Record) (rejected int64, err error) {
	body, err := r.encode(events)
	if err != nil {
		return 0, err
	}
	answer, err := r.post(ctx, to,
		map[string]string{"Content-Type": "application/x-protobuf", "Content-Encoding": "gzip"}, body)
	return int64(min(rejectedIn(answer), uint64(len(events)))), err
}

// encode uses LogsData, which OTLP defines as the same bytes as an export request, and which needs no gRPC.
func (r *Relay) encode(events []admin.Record) ([]byte, error) {
	scope := &logs.ScopeLogs{Scope: &common.InstrumentationScope{Name: "halofy", Version: protocol.Version}}
	for i := range events {
		record, err := logRecord(&events[i])
		if err != nil {
			return nil, err
		}
		scope.LogRecords = append(scope.LogRecords, record)
	}
	plain, err := proto.Marshal(&logs.LogsData{ResourceLogs: []*logs.ResourceLogs{{
		Resource: &resource.Resource{Attributes: attributes(
			"service.name", "halofy-server", "service.version", protocol.Version, "halofy.server", r.server)},
		ScopeLogs: []*logs.ScopeLogs{scope},
	}}})
	if err != nil {
		return nil, err
	}
	var body bytes.Buffer
	zip, _ := gzip.NewWriterLevel(&body, gzip.BestSpeed) // the level is valid
	_, err = zip.Write(plain)
	err = errors.Join(err, zip.Close())
	return body.Bytes(), err
}

// logRecord has the whole event as its body, and what a SIEM filters by as attributes.
func logRecord(e *admin.Record) (*logs.LogRecord, error) {
	var body strings.Builder
	encoder := json.NewEncoder(&body)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(e); err != nil {
		return nil, err
	}
	record := &logs.LogRecord{
		TimeUnixNano: uint64(e.Time.UnixNano()), ObservedTimeUnixNano: uint64(e.Received.UnixNano()),
		SeverityNumber: logs.SeverityNumber_SEVERITY_NUMBER_INFO, SeverityText: "INFO",
		EventName: "halofy." + string(e.Type), Body: text(strings.TrimSpace(body.String())),
		Attributes: attributes("log.record.uid", e.ID, "halofy.type", string(e.Type), "user.email", e.Person,
			"halofy.team", e.Team, "device.id", e.Device, "halofy.host", e.Host, "session.id", e.Session,
			"gen_ai.request.model", e.Model),
	}
	if e.Tool != nil {
		record.Attributes = append(record.Attributes, attributes("gen_ai.tool.name", e.Tool.Name)...)
	}
	if e.Receipt != nil {
		var rules []string
		for _, rule := range e.Receipt.Rules {
			rules = append(rules, rule.ID)
		}
		record.Attributes = append(record.Attributes,
			attributes("halofy.outcome", string(e.Receipt.Outcome), "halofy.rules", strings.Join(rules, ","))...)
		if e.Receipt.Outcome != event.Allow {
			record.SeverityNumber, record.SeverityText = logs.SeverityNumber_SEVERITY_NUMBER_WARN, "WARN"
		}
	}
	return record, nil
}

// attributes takes names and values in turn, and leaves out those that are empty.
func attributes(pairs ...string) (list []*common.KeyValue) {
	for i := 0; i+1 < len(pairs); i += 2 {
		if pairs[i+1] != "" {
			list = append(list, &common.KeyValue{Key: pairs[i], Value: text(pairs[i+1])})
		}
	}
	return list
}

// text mends a tool's output that is not UTF-8, which protobuf would refuse with its whole batch.
func text(s string) *common.AnyValue {
	return &common.AnyValue{Value: &common.AnyValue_StringValue{StringValue: strings.ToValidUTF8(s, "\uFFFD")}}
}

// rejectedIn reads partial_success.rejected_log_records, the first field of an answer's first field.
func rejectedIn(answer []byte) uint64 {
	const messageOne, numberOne = "\x0a", "\x08"
	answer, isPartial := bytes.CutPrefix(answer, []byte(messageOne))
	partial, _ := protowire.ConsumeBytes(answer)
	count, isCounted := bytes.CutPrefix(partial, []byte(numberOne))
	if rejected, _ := protowire.ConsumeVarint(count); isPartial && isCounted {
		return rejected
	}
	return 0
}
