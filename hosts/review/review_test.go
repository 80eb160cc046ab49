package review_test

import (
	"context"
	"encoding/json"
	"io"
	"net/http"
	"strings"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/tidwall/gjson"

	"halofy-agent/hosts/all"
	"halofy-agent/hosts/review"
)

func TestReview(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "review")
}

type object = map[string]any

func start() *review.Model {
	GinkgoHelper()
	model, err := review.Start(0, all.Hosts())
	Expect(err).NotTo(HaveOccurred())
	DeferCleanup(model.Close)
	return model
}

// send returns the body of the model's answer.
func send(ctx context.Context, method, url, body string) (string, error) {
	request, err := http.NewRequestWithContext(ctx, method, url, strings.NewReader(body))
	if err != nil {
		return "", err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	answer, err := io.ReadAll(response.Body)
	return string(answer), err
}

func marshal(request object) string {
	GinkgoHelper()
	body, err := json.Marshal(request)
	Expect(err).NotTo(HaveOccurred())
	return string(body)
}

func post(url string, request object) string {
	GinkgoHelper()
	answer, err := send(context.Background(), http.MethodPost, url, marshal(request))
	Expect(err).NotTo(HaveOccurred())
	return answer
}

// events returns the data of a stream's events, as one array.
func events(stream string) gjson.Result {
	var data []string
	for line := range strings.Lines(stream) {
		if event, ok := strings.CutPrefix(line, "data: "); ok {
			data = append(data, event)
		}
	}
	return gjson.Parse("[" + strings.Join(data, ",") + "]")
}

func user(content any) object { return object{"role": "user", "content": content} }
