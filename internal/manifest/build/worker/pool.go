package worker

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"sync"
	"time"
)

// Limits hold for each Job.
type Limits struct {
	Time time.Duration
	// MemoryMiB bounds the heap.
	MemoryMiB int64
}

// Pool starts a child for each Job that runs at the same time, and keeps it for the next.
type Pool struct {
	Limits

	lock sync.Mutex
	idle []*child
	// outputs are by job. Several clusters often deploy the same thing.
	outputs map[string]func() Output
}

type child struct {
	process *exec.Cmd
	jobs    io.Writer
	answers *json.Decoder
	log     crashLog
}

// Run gives a Job's Output. If the context ends, that is a failure too.
func (p *Pool) Run(ctx context.Context, job Job) Output {
	request, err := json.Marshal(job)
	if err != nil {
		return failure("the build cannot be started: %v", err)
	}
	p.lock.Lock()
	if p.outputs == nil {
		p.outputs = map[string]func() Output{}
	}
	output := p.outputs[string(request)]
	if output == nil {
		// kustomize keeps a kustomization's own OpenAPI schema in a global, where the next one would find it.
		output = sync.OnceValue(func() Output { return p.ask(ctx, request, job.Kustomization == nil || !job.Kustomization.OwnSchema) })
		p.outputs[string(request)] = output
	}
	p.lock.Unlock()
	return output()
}

func (p *Pool) ask(ctx context.Context, request []byte, reuse bool) (output Output) {
	c, err := p.take(reuse)
	if err != nil {
		return failure("the build cannot be started: %v", err)
	}
	ctx, cancel := context.WithTimeout(ctx, p.Time)
	defer cancel()
	spare := context.AfterFunc(ctx, c.kill)
	if _, err = c.jobs.Write(request); err == nil {
		err = c.answers.Decode(&output)
	}
	if inTime := spare(); err == nil && inTime && reuse {
		p.lock.Lock()
		defer p.lock.Unlock()
		p.idle = append(p.idle, c)
		return output
	}
	switch c.end(); {
	case err == nil:
		return output
	case ctx.Err() != nil:
		return failure("the build was stopped after %s; --build-timeout gives it longer", p.Time)
	case c.process.ProcessState.ExitCode() == exitMemory || strings.Contains(c.log.cause, "out of memory"):
		return failure("the build was stopped at %d MiB of memory; --build-memory gives it more", p.MemoryMiB)
	case strings.Contains(c.log.cause, "stack overflow"):
		return failure("the build was stopped because it recurses without end")
	default:
		return failure("the build has crashed (%s) %s", c.process.ProcessState, c.log.cause)
	}
}

func (p *Pool) take(reuse bool) (*child, error) {
	p.lock.Lock()
	defer p.lock.Unlock()
	if last := len(p.idle) - 1; reuse && last >= 0 {
		c := p.idle[last]
		p.idle = p.idle[:last]
		return c, nil
	}
	program, err := os.Executable()
	if err != nil {
		return nil, err
	}
	c := &child{process: exec.Command(program)} //nolint:noctx // It outlives the context of one job.
	// Without a PATH, kustomize finds no git to clone with.
	c.process.Env, c.process.Stderr = []string{fmt.Sprint(memoryVariable, "=", p.MemoryMiB<<20), "GOGC=300"}, &c.log
	if c.jobs, err = c.process.StdinPipe(); err != nil {
		return nil, err
	}
	answers, err := c.process.StdoutPipe()
	if err != nil {
		return nil, err
	}
	c.answers = json.NewDecoder(answers)
	return c, c.process.Start()
}

// Close ends the children. No Job may be running.
func (p *Pool) Close() {
	for _, c := range p.idle {
		c.end()
	}
	p.idle, p.outputs = nil, nil
}

// kill fails only for a child that has ended.
func (c *child) kill() { _ = c.process.Process.Kill() }

func (c *child) end() {
	c.kill()
	_ = c.process.Wait() // its ProcessState says how it ended
}

// crashLog keeps, of all that a child logs, the line with which the Go runtime ends it.
type crashLog struct{ cause string }

func (l *crashLog) Write(text []byte) (int, error) {
	if _, rest, found := bytes.Cut(text, []byte("fatal error: ")); found || l.cause == " " {
		if !found {
			rest = text // the runtime writes the cause separately
		}
		line, _, _ := bytes.Cut(rest, []byte("\n"))
		l.cause = " " + string(line)
	}
	return len(text), nil
}
