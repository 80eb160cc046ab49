package control

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"halofy-agent/agent/ipc"
)

// Method is the name of a call, with the types of its argument and result.
type Method[In, Out any] string

// Party is who answers a call: the Service, or a Companion.
type Party interface {
	exchange(ctx context.Context, call ipc.Message, take func(result ipc.Message) error) error
}

// Call makes the call and waits for its result.
func (m Method[In, Out]) Call(ctx context.Context, to Party, in In) (Out, error) {
	var out Out
	argument, err := json.Marshal(in)
	if err != nil {
		return out, err
	}
	call := ipc.Message{Kind: ipc.KindCall, Fields: [][]byte{[]byte(m), argument}}
	err = to.exchange(ctx, call, func(result ipc.Message) error {
		if failure := result.Field(0); len(failure) > 0 {
			return errors.New(string(failure))
		}
		return json.Unmarshal(result.Field(1), &out)
	})
	return out, err
}

// Handlers answers calls on behalf of a caller of type C.
type Handlers[C any] map[string]func(context.Context, C, []byte) (any, error)

// Handle says how to answer a method.
func Handle[C, In, Out any](h Handlers[C], m Method[In, Out], answer func(context.Context, C, In) (Out, error)) {
	h[string(m)] = func(ctx context.Context, caller C, argument []byte) (any, error) {
		var in In
		if err := json.Unmarshal(argument, &in); err != nil {
			return nil, fmt.Errorf("the call %s is malformed: %w", m, err)
		}
		return answer(ctx, caller, in)
	}
}

// Answer returns the result of a message of ipc.KindCall.
func (h Handlers[C]) Answer(ctx context.Context, caller C, call ipc.Message) ipc.Message {
	answer, known := h[string(call.Field(0))]
	if !known {
		return Refusal(fmt.Errorf("the call %.40q is unknown; restart Halofy's service to finish an upgrade", call.Field(0)))
	}
	out, err := answer(ctx, caller, call.Field(1))
	if err != nil {
		return Refusal(err)
	}
	var result bytes.Buffer
	encoder := json.NewEncoder(&result)
	encoder.SetEscapeHTML(false) // or a transcript full of markup would grow sixfold
	if err := encoder.Encode(out); err != nil {
		return Refusal(err)
	}
	return ipc.Message{Kind: ipc.KindResult, Fields: [][]byte{nil, result.Bytes()}}
}

// Refusal returns the result of a call that failed.
func Refusal(err error) ipc.Message {
	return ipc.Message{Kind: ipc.KindResult, Fields: [][]byte{[]byte(err.Error())}}
}
