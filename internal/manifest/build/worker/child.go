package worker

import (
	"encoding/json"
	"errors"
	"net/http"
	"os"
	"runtime/debug"
	"runtime/metrics"
	"strconv"
	"time"
)

const (
	// memoryVariable makes a process a child, and gives its limit in bytes.
	memoryVariable = "LOCKSTEP_WORKER_MEMORY"
	// exitMemory is the exit code of a child that has passed that limit.
	exitMemory = 3
	maxStack   = 64 << 20
)

// Whatever program links this package can be its own child, a test too. That is why main does not do this.
func init() { //nolint:gochecknoinits // See above.
	if limit, err := strconv.ParseInt(os.Getenv(memoryVariable), 10, 64); err == nil {
		serve(limit)
	}
}

// serve answers each Job on standard input with its Output. It ends with that input, so it cannot outlive its parent.
func serve(memory int64) {
	answers := json.NewEncoder(os.Stdout)
	os.Stdout = os.Stderr
	http.DefaultTransport = offline{}
	debug.SetMaxStack(maxStack)
	debug.SetMemoryLimit(memory / 2) // so that garbage alone does not reach the limit
	go watchMemory(memory)

	jobs := make(chan Job)
	go func() {
		for input := json.NewDecoder(os.Stdin); ; {
			var job Job
			if input.Decode(&job) != nil {
				os.Exit(0)
			}
			jobs <- job
		}
	}()
	for job := range jobs {
		if answers.Encode(job.run()) != nil {
			os.Exit(1)
		}
	}
}

func watchMemory(limit int64) {
	samples := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}}
	for range time.Tick(10 * time.Millisecond) {
		if metrics.Read(samples); samples[0].Value.Uint64() > uint64(limit) {
			os.Exit(exitMemory)
		}
	}
}

// offline stands in for the network, since kustomize has no switch that keeps it from fetching.
type offline struct{}

func (offline) RoundTrip(*http.Request) (*http.Response, error) {
	return nil, errors.New("it is remote, and no connection is opened")
}
