package kube

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	utilnet "k8s.io/apimachinery/pkg/util/net"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/kubernetes/scheme"
)

type backoff struct {
	attempts    int
	first, most time.Duration
}

// defaultBackoff waits 5 s in all for a server that is down, and at most 10 s for one that asks for more.
func defaultBackoff() backoff {
	return backoff{attempts: 6, first: 200 * time.Millisecond, most: 2 * time.Second}
}

// delay is the wait after the given attempt, counted from 1. It heeds the server's Retry-After, but only up to the cap.
func (b backoff) delay(attempt int, retryAfter string) time.Duration {
	delay := wait.Jitter(b.first<<(attempt-1), 0.2)
	if seconds, err := strconv.ParseInt(retryAfter, 10, 32); err == nil {
		delay = max(delay, time.Duration(seconds)*time.Second)
	}
	return min(delay, b.most)
}

// retrier repeats a request that met a passing failure. It gives up with an error, never with the last response:
// client-go would repeat that ten more times, waiting as long as the server asks.
type retrier struct {
	next    http.RoundTripper
	backoff backoff
}

func (r *retrier) RoundTrip(request *http.Request) (*http.Response, error) {
	for attempt := 1; ; attempt++ {
		response, err := r.send(request)
		if !passing(request, response, err) {
			return response, err
		}
		var retryAfter string
		if response != nil {
			retryAfter = response.Header.Get("Retry-After")
			_ = response.Body.Close()
		}
		if attempt == r.backoff.attempts {
			return nil, giveUp(request, response, err, attempt)
		}
		select {
		case <-request.Context().Done():
			return nil, request.Context().Err()
		case <-time.After(r.backoff.delay(attempt, retryAfter)):
		}
		if request.GetBody != nil {
			request = request.Clone(request.Context())
			if request.Body, err = request.GetBody(); err != nil {
				return nil, err
			}
		}
	}
}

// WrappedRoundTripper lets client-go cancel a request that has timed out. Without it, it logs a warning.
func (r *retrier) WrappedRoundTripper() http.RoundTripper { return r.next }

// send reads the whole response, so that a connection that is lost in its body counts as lost. A watch has no end.
func (r *retrier) send(request *http.Request) (*http.Response, error) {
	response, err := r.next.RoundTrip(request)
	if err != nil || request.URL.Query().Has("watch") {
		return response, err
	}
	body, err := io.ReadAll(response.Body)
	_ = response.Body.Close()
	if err != nil {
		// HTTP/2 has several errors for this, and exports none.
		return nil, cmp.Or(request.Context().Err(), io.ErrUnexpectedEOF)
	}
	response.Body = io.NopCloser(bytes.NewReader(body))
	return response, nil
}

// passing reports whether a failure may pass, and the request can safely be sent again.
func passing(request *http.Request, response *http.Response, err error) bool {
	if request.Body != nil && request.Body != http.NoBody && request.GetBody == nil {
		return false
	}
	// Any other request may have taken effect before its answer was lost.
	harmless := request.Method == http.MethodGet || isDryRun(request)
	if err != nil {
		return utilnet.IsConnectionRefused(err) || harmless && dropped(err)
	}
	switch response.StatusCode {
	case http.StatusTooManyRequests:
		return true
	case http.StatusBadGateway, http.StatusServiceUnavailable, http.StatusGatewayTimeout:
		return harmless
	default:
		return harmless && response.StatusCode >= http.StatusInternalServerError && response.Header.Get("Retry-After") != ""
	}
}

// isDryRun reads a DELETE's options from its body, as the server does if there is one.
func isDryRun(request *http.Request) bool {
	if request.Method != http.MethodDelete || request.GetBody == nil {
		return request.URL.Query().Has("dryRun")
	}
	body, err := request.GetBody()
	if err != nil {
		return false
	}
	defer func() { _ = body.Close() }()
	data, err := io.ReadAll(body)
	var options metav1.DeleteOptions
	return err == nil && runtime.DecodeInto(scheme.Codecs.UniversalDeserializer(), data, &options) == nil && len(options.DryRun) > 0
}

func dropped(err error) bool {
	return utilnet.IsConnectionReset(err) || utilnet.IsProbableEOF(err) || utilnet.IsHTTP2ConnectionLost(err) || errors.Is(err, io.ErrUnexpectedEOF)
}

// describe words a dropped connection itself, because client-go retries any error that has the usual words.
func describe(err error) string {
	switch {
	case utilnet.IsConnectionRefused(err):
		return "connection refused"
	case dropped(err):
		return "the connection was dropped"
	default:
		return err.Error()
	}
}

func giveUp(request *http.Request, response *http.Response, err error, attempts int) error {
	server := fmt.Sprintf("the API server at %s://%s", request.URL.Scheme, request.URL.Host)
	switch {
	case err != nil:
		return &UnavailableError{fmt.Sprintf("cannot reach %s: %s (%d attempts)", server, describe(err), attempts), fixAddress}
	case response.StatusCode == http.StatusTooManyRequests:
		return &UnavailableError{fmt.Sprintf("%s is throttling requests: %s (%d attempts)", server, response.Status, attempts), "try again when it is less busy"}
	default:
		return &UnavailableError{fmt.Sprintf("%s cannot serve %s: %s (%d attempts)", server, request.URL.Path, response.Status, attempts), "try again when it is healthy"}
	}
}
